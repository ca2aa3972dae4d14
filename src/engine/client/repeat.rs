//! Sends a request as often as it is repeated, with the records that it uses.
//!
//! Each pack of records is a request of its own. Where they only change rows, many packs go
//! through the replay at once, and are then told of one by one.

use std::sync::Arc;

use super::import::{ImportFile, Record};
use super::once::NewFile;
use crate::diagnostic::{Diagnostic, Result, number};
use crate::engine::Completion;
use crate::engine::codes::{ALTERED_VALUES, NO_IMPORT, NOT_LOGGED_ON};
use crate::engine::gates::Gates;
use crate::engine::load::{Applied, Repeater, Verdict, slow_repeat};
use crate::engine::requests::Sender;
use crate::engine::{Event, Parameter, Status};
use crate::plan::{Repeat, Request, Times};
use crate::sql::bind::Field;
use crate::sql::syntax::ast::Statement;
use crate::storage::Database;
use crate::storage::lake::Need;
use crate::storage::tables::LiveCatalog;

/// The most records that are applied at once.
const BATCH_RECORDS: usize = 1 << 19;
/// BTEQ's return code for a request with no session.
const NO_SESSION: i64 = 2;

pub(in crate::engine) fn send(sender: &mut Sender<'_, '_>, request: &Request) -> Result<()> {
    let client = &mut sender.context.client;
    let repeat = client.repeat.take();
    if client.is_logged_on == Some(false) {
        let mut warning = Diagnostic::warning(&NOT_LOGGED_ON, "a request follows .LOGOFF");
        if let Some(first) = request.statements().first() {
            warning = warning.label(first.span, "this is not sent");
        }
        super::pass_over(sender.context, &warning.help("log on again before it"), NO_SESSION);
        return Ok(());
    }
    let Repeat { times, pack } =
        repeat.unwrap_or(Repeat { times: Times::Requests(1), pack: Some(1) });
    if request.using.is_empty() {
        let times = match times {
            Times::Requests(times) if request.parsed.is_ok() => times,
            _ => 1,
        };
        for _ in 0..times {
            if !sender.send(request, &[Vec::new()], |_| Ok(()))? && must_stop(sender) {
                break;
            }
        }
        return Ok(());
    }
    let pack = pack.unwrap_or(client.pack).max(1);
    let Some(mut file) = client.import.take() else {
        sender.context.session.fail_request();
        let failure =
            Diagnostic::error(&NO_IMPORT, "no file is open for USING to take a record from");
        return sender.fail(failure.database_code(number::NO_RECORD));
    };
    let left = match times {
        Times::Requests(requests) => requests.saturating_mul(pack),
        Times::Records(records) => records,
        Times::UntilEnd => u64::MAX,
    };
    let (left, pack) = (left as usize, pack as usize);
    file.read_as(sender.context, &request.using)?;
    if repeat.is_some() {
        let at = sender.context.session.environment().now().datetime();
        sender.context.tell(Event::RepeatStarted { row: file.used, at });
    }
    let is_load = repeat.is_some() && !request.statements().iter().all(Statement::only_reads);
    let mut import =
        Importer { sender, request, pack, left, is_load, read: 0, accepted: 0, rejected: 0 };
    let outcome = import.run(&mut file, repeat);
    let Importer { accepted, rejected, .. } = import;
    if outcome.as_ref().is_ok_and(|has_run_out| *has_run_out) {
        if accepted + rejected == 0 {
            sender.context.facts.activity_count = 0;
        }
        sender.context.tell(Event::OutOfData);
    }
    if repeat.is_some() {
        let at = sender.context.session.environment().now().datetime();
        sender.context.tell(Event::RepeatEnded { row: file.used, at, accepted, rejected });
    }
    sender.context.client.import = Some(file);
    outcome.map(drop)
}

/// After a failure.
fn must_stop(sender: &Sender<'_, '_>) -> bool {
    let context = &sender.context;
    context.client.stops_repeat || !context.severities.allow(context.facts.error_level)
}

struct Importer<'a, 'b, 'c> {
    sender: &'a mut Sender<'b, 'c>,
    request: &'a Request,
    pack: usize,
    /// How many more records may be used.
    left: usize,
    /// Whether the gates and `--once` hold, as they do not for a query or a single record.
    is_load: bool,
    /// Under a gate: how many records have been read for it, used or not.
    read: u64,
    accepted: u64,
    rejected: u64,
}

impl Importer<'_, '_, '_> {
    /// Tells whether the file ended first.
    fn run(&mut self, file: &mut ImportFile, repeat: Option<Repeat>) -> Result<bool> {
        let (statements, fields) = (self.request.statements(), self.request.fields());
        let opened = self.sender.open(statements);
        let is_alone = self.pack == 1 && statements.len() == 1;
        let (request, mut slow) = (self.request, Vec::new());
        let prepared = opened.and_then(|()| {
            self.sender.context.session.change_in_bulk(statements, |database, state| {
                let catalog = &LiveCatalog::new(database);
                slow.extend(
                    repeat.into_iter().flat_map(|it| slow_repeat(request, it, catalog, state)),
                );
                Ok((Repeater::new(database, statements, &fields, state, is_alone)?, false))
            })
        });
        slow.iter().for_each(|warning| self.sender.context.tell(Event::Diagnostic(warning)));
        let mut repeater = match prepared {
            Ok(repeater) => repeater,
            // It would fail for every record, so it is sent once.
            Err(failure) => {
                self.sender.fail(failure)?;
                let used = file.ahead(self.sender.context, self.pack, self.pack)?.len();
                file.advance(used);
                self.rejected += used as u64;
                return Ok(false);
            }
        };
        let tables = repeater.as_ref().map(Repeater::tables).unwrap_or_default();
        // Two imports of one file would each find it new.
        let skips = self.is_load && self.sender.context.settings().once == Some(true);
        let needs: Vec<Need> = tables.iter().map(|table| Need::write(table)).collect();
        let _turn = skips.then(|| self.sender.context.hold_all(&needs)).transpose()?;
        let new_file = match self.is_load {
            true => NewFile::find(self.sender.context, self.request, &tables, file)?,
            false => None,
        };
        if let Some(new_file) = new_file.as_ref().filter(|it| it.has_lost_files()) {
            self.save(|database| new_file.forget_lost_files(database))?;
        }
        let is_all_or_nothing = self.sender.context.session.loses_all_at_failure();
        let (mut size, mut has_run_out, first) = (BATCH_RECORDS, false, file.used);
        while self.left > 0 {
            if let Some(gates) = self.gates() {
                // One more tells whether a batch is the last.
                file.ahead(self.sender.context, BATCH_RECORDS + 1, 1)?;
                let (records, is_whole) = file.extent();
                self.read = records - first;
                is_whole.then(|| gates.check_records(self.read)).transpose()?;
            }
            let packs = if repeater.is_some() { (size / self.pack).max(1) } else { 1 };
            let most = packs.saturating_mul(self.pack).min(self.left);
            let records = file.ahead(self.sender.context, most, self.pack)?;
            has_run_out = records.is_empty();
            if has_run_out {
                break;
            }
            let sent = repeater.as_mut().map(|it| self.send_many(it, records)).transpose()?;
            let (used, has_failed) = match sent.flatten() {
                Some(sent) => sent,
                None => {
                    let pack = &records[..self.pack.min(records.len())];
                    (pack.len(), !self.send_pack(pack, &fields)?)
                }
            };
            // What follows a failure that cuts a batch short is tried in vain, so batches shrink.
            size = (2 * used).min(BATCH_RECORDS);
            file.advance(used);
            self.left -= used;
            if has_failed && must_stop(self.sender) {
                break;
            }
        }
        self.warn_of_alterations(repeater.map_or(0, |repeater| repeater.altered));
        let is_held = self.accepted > 0 && !(is_all_or_nothing && self.rejected > 0);
        // A count may end with the last record.
        if let Some(new_file) = new_file.filter(|_| is_held)
            && file.ahead(self.sender.context, 1, 1).is_ok_and(<[_]>::is_empty)
        {
            let cancel = Arc::clone(self.sender.context.cancel());
            self.save(|database| new_file.remember(database, &cancel))?;
        }
        Ok(has_run_out)
    }

    /// Changes Pintail's state as one more request would change rows.
    fn save(&mut self, change: impl FnOnce(&Database) -> Result<()>) -> Result<()> {
        let statements = self.request.statements();
        self.sender.open(statements)?;
        let session = &mut self.sender.context.session;
        session.change_in_bulk(statements, |database, _| change(database).map(|()| ((), false)))
    }

    fn gates(&self) -> Option<Gates> {
        let kept = "the script ends here, and keeps what it has committed";
        Gates::of(self.sender.context.settings(), kept).filter(|_| self.is_load)
    }

    /// Tells whether it succeeded.
    fn send_pack(&mut self, records: &[Record], fields: &[Field]) -> Result<bool> {
        let parameters = records.iter().map(|record| {
            let values = record.values()?.into_iter().zip(fields);
            Ok(values
                .map(|(value, it)| Parameter { field: it.clone(), value: value.into_owned() })
                .collect())
        });
        let succeeded = match parameters.collect::<Result<Vec<Vec<_>>>>() {
            Ok(parameters) => self.sender.send(self.request, &parameters, |_| Ok(()))?,
            Err(misfit) => {
                self.sender.context.session.fail_request();
                self.sender.fail(misfit).map(|()| false)?
            }
        };
        *(if succeeded { &mut self.accepted } else { &mut self.rejected }) += records.len() as u64;
        self.gates()
            .map_or(Ok(()), |gates| gates.check_rejects(self.rejected, self.read, || None))?;
        Ok(succeeded)
    }

    /// Gives the number of records that it used, and whether the last of them failed. None if the
    /// first pack must be a plain request.
    fn send_many(
        &mut self,
        repeater: &mut Repeater,
        mut records: &[Record],
    ) -> Result<Option<(usize, bool)>> {
        let statements = self.request.statements();
        let opened = self.sender.open(statements);
        let gates = self.gates();
        let context = &mut *self.sender.context;
        let per_pack = self.pack.saturating_mul(statements.len());
        let ends_all = context.client.stops_repeat || context.session.loses_all_at_failure();
        let (severities, job) = (&context.severities, &context.job);
        // Whether the packs after this one would meet other rows than they did, or not be sent.
        let cuts = |pack: &[Verdict]| {
            let Some(failure) = pack.iter().find_map(|it| it.as_ref().err()) else { return false };
            ends_all
                || pack.iter().flatten().any(|done| done.count > 0)
                || !severities.allow(severities.of(failure.database_code.unwrap_or_default()))
        };
        let apply = |_: &_, state: &_| {
            let cut = |verdicts: &[Verdict]| verdicts.chunks(per_pack).position(&cuts);
            let (mut verdicts, is_written) = loop {
                match repeater.apply(records, job, state, &|verdicts| cut(verdicts).is_none())? {
                    Applied::Judged(verdicts, is_written) => break (verdicts, is_written),
                    Applied::Barred(place) if place < self.pack => return Ok((None, false)),
                    Applied::Barred(place) => records = &records[..place - place % self.pack],
                }
            };
            if let Some(pack) = cut(&verdicts).filter(|_| !is_written) {
                let before = &records[..pack * self.pack];
                match repeater.apply(before, job, state, &|_| true)? {
                    Applied::Judged(again, _) if again.len() == pack * per_pack => {
                        verdicts.truncate((pack + 1).saturating_mul(per_pack));
                    }
                    // A query that served more records may yet fail for these, by another plan.
                    Applied::Judged(fewer, _) => verdicts = fewer,
                    Applied::Barred(_) => return Ok((None, false)),
                }
            }
            if let Some(gates) = gates {
                let failed =
                    verdicts.chunks(per_pack).filter(|pack| pack.iter().any(Result::is_err));
                let rejects =
                    failed.map(|pack| (pack.len() / statements.len()) as u64).sum::<u64>();
                let first =
                    || verdicts.iter().find_map(|it| Some(it.as_ref().err()?.message.clone()));
                gates.check_rejects(self.rejected + rejects, self.read, first)?;
            }
            let has_changed = verdicts.iter().flatten().any(|done| done.count > 0);
            Ok((Some(verdicts), has_changed))
        };
        let verdicts = opened.and_then(|()| context.session.change_in_bulk(statements, apply));
        let verdicts = match verdicts {
            Ok(Some(verdicts)) => verdicts,
            Ok(None) => return Ok(None),
            Err(failure) => {
                self.left = 0;
                return self.sender.fail(failure).map(|()| Some((0, true)));
            }
        };
        let mut has_failed = false;
        for pack in verdicts.chunks(per_pack) {
            let count = (pack.len() / statements.len()) as u64;
            let failure = pack.iter().find_map(|verdict| verdict.as_ref().err());
            has_failed = failure.is_some();
            if let Some(failure) = failure {
                self.rejected += count;
                self.sender.context.session.fail_request();
                self.sender.fail(Diagnostic::clone(failure))?;
            } else {
                self.accepted += count;
                let placed = pack.iter().flatten().zip((0..statements.len()).cycle());
                self.sender.succeed(
                    statements,
                    placed.map(|(done, statement)| Completion { statement, ..*done }),
                    None,
                )?;
            }
        }
        if !self.sender.context.session.in_transaction() {
            repeater.transaction_ended();
        }
        Ok(Some((verdicts.len() / statements.len(), has_failed)))
    }

    fn warn_of_alterations(&mut self, count: u64) {
        if count > 0 {
            let message = format!("values that were altered to fit their columns: {count}");
            let warning = Diagnostic::warning(&ALTERED_VALUES, message)
                .help("`pintail errors --altered` shows what they were");
            let status = if self.sender.context.settings().strict {
                Status::Warning
            } else {
                Status::Success
            };
            super::pass_over(self.sender.context, &warning, status as i64);
        }
    }
}
