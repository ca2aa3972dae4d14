//! Finds the quote and the escape, by reading the whole file in each way that it hints at.

use super::codes::{BAD_REQUEST, question};
use super::sample::{Sample, Tally, text_fields};
use super::{Choices, Escape, Quote};
use crate::diagnostic::{Diagnostic, Result};
use crate::record::{Block, NULL_MARK, Quotes, ReadOptions};

/// Counts of the pieces between delimiters, as they are written.
#[derive(Clone, Copy, Default)]
struct Hints {
    records: u64,
    /// They start with a double quote.
    opened: u64,
    /// They end with one too.
    wrapped: u64,
    /// They are `""`.
    empty_quotes: u64,
    /// Records that start or end with a value that has no quotes.
    unquoted: u64,
    in_single_quotes: u64,
    null_marks: u64,
    /// They have a backslash, and are not `\N`.
    backslashed: u64,
}

/// One way to read the file, and how that goes.
struct Trial {
    options: ReadOptions,
    tally: Tally,
}

struct Judge<'a> {
    sample: &'a Sample,
    choices: &'a Choices,
    hints: Hints,
}

pub(super) fn quotes(quote: Quote) -> Option<Quotes> {
    let Quote::Mark(mark) = quote else { return None };
    Some(Quotes { required: false, open: mark.into(), close: mark.into(), escape: mark.into() })
}

pub(super) fn settle(sample: &mut Sample, choices: &Choices, width: usize) -> Result<()> {
    let delimiter = sample.options.dialect.delimiter.clone();
    let clashes = |mark: char| delimiter.contains(mark);
    if matches!(choices.quote, Some(Quote::Mark(mark)) if clashes(mark))
        || matches!(choices.escape, Some(Escape::Mark(mark)) if clashes(mark))
    {
        return Err(Diagnostic::error(
            &BAD_REQUEST,
            "the delimiter cannot be a quote or an escape",
        )
        .help("check `--delimiter`, `--quote` and `--escape` against the file"));
    }
    // Tomorrow's file may quote a value even if today's has no need to.
    sample.options.dialect.quotes = quotes(choices.quote.unwrap_or(Quote::Mark('"')));
    sample.options.fields = text_fields(width);
    let (mut hints, mut undecodable, mut has_accents) = (Hints::default(), None, false);
    let examine = |block: &Block| Hints::of(block, &delimiter);
    let tally = sample.read(&sample.options, examine, |block, found| {
        hints.add(found);
        has_accents = has_accents || (0..block.len()).any(|row| !block.raw(row).is_ascii());
        let bad = block.bad.iter().find(|bad| bad.is_undecodable());
        undecodable = undecodable.take().or_else(|| bad.map(|bad| block.diagnose(bad)));
    })?;
    // Beside other letters that do decode, it is one damaged record.
    if let Some(failure) = undecodable.filter(|_| !has_accents) {
        let help =
            "name the file's encoding; for a file from Windows, try `--encoding windows-1252`";
        return Err(failure.help(help));
    }

    let judge = Judge { sample, choices, hints };
    let usual = Trial { options: sample.options.clone(), tally };
    let chosen = judge.unquoted(judge.escaped(judge.single_quoted(usual)?)?)?;
    sample.options = chosen.options;
    // This writer has no empty text, so it means NULL if one day it quotes every field. One line
    // without quotes may be only a title or the heading.
    let quoted_nulls = hints.unquoted > 1
        && hints.empty_quotes + hints.null_marks == 0
        && sample.options.dialect.quotes.is_some();
    sample.options.exact.iter_mut().for_each(|notation| notation.quoted_nulls = quoted_nulls);
    if hints.null_marks > 0 {
        // A dump that has a mark for NULL means empty text by an empty field.
        sample.options.empty_is_null = !sample.options.backslashes;
        let words = sample.options.exact.iter_mut().map(|notation| &mut notation.null_words);
        words.filter(|_| sample.options.empty_is_null).for_each(|it| it.push(NULL_MARK.into()));
    }
    Ok(())
}

impl Judge<'_> {
    fn vary(&self, from: &Trial, change: impl FnOnce(&mut ReadOptions)) -> Result<Trial> {
        let mut options = from.options.clone();
        change(&mut options);
        Ok(Trial { tally: self.sample.tally(&options)?, options })
    }

    fn is_tabbed(&self) -> bool {
        self.sample.options.dialect.delimiter == "\t"
    }

    fn single_quoted(&self, usual: Trial) -> Result<Trial> {
        let Hints { records, opened, in_single_quotes, .. } = self.hints;
        if self.choices.quote.is_some() || in_single_quotes == 0 || opened >= in_single_quotes {
            return Ok(usual);
        }
        let single = self.vary(&usual, |it| it.dialect.quotes = quotes(Quote::Mark('\'')))?;
        let top = self.sample.top_rows(&usual.options);
        let is_wrapped = |value: &String| is_wrapped(value.trim(), '\'');
        if single.tally.bad < usual.tally.bad
            || top.first().is_some_and(|row| row.values.iter().all(is_wrapped))
        {
            Ok(single)
        } else if 2 * in_single_quotes >= records {
            let help = "pass `--quote single` if they only wrap the values, or `--quote double` \
                        to keep them";
            Err(question("many values stand in single quotes", help))
        } else {
            Ok(usual)
        }
    }

    fn escaped(&self, plain: Trial) -> Result<Trial> {
        let Hints { null_marks, backslashed, opened, .. } = self.hints;
        let before_quotes = |mark: char| {
            self.vary(&plain, |it| {
                it.dialect.quotes.iter_mut().for_each(|it| it.escape = mark.into())
            })
        };
        match self.choices.escape {
            Some(Escape::None) => return Ok(plain),
            Some(Escape::Mark(mark)) if mark != '\\' => return before_quotes(mark),
            None if null_marks + backslashed == 0 => return Ok(plain),
            _ => {}
        }
        let everywhere = self.vary(&plain, |options| options.backslashes = true)?;
        let in_quotes = before_quotes('\\')?;
        let is_proved = self.choices.escape.is_some()
            || everywhere.tally.bad < plain.tally.bad
            || everywhere.tally.bad == plain.tally.bad && null_marks > 0;
        if is_proved && everywhere.tally.bad <= in_quotes.tally.bad {
            Ok(everywhere)
        } else if self.choices.escape.is_some() || in_quotes.tally.bad < plain.tally.bad {
            Ok(in_quotes)
        } else if self.is_tabbed() && opened == 0 && everywhere.tally.bad == plain.tally.bad {
            let help = "pass `--escape backslash` if `\\n` is a line end, as in a dump of MySQL or \
                        PostgreSQL, or `--escape none` to keep them";
            Err(question("the backslashes in this file may be escapes or data", help))
        } else {
            Ok(plain)
        }
    }

    /// Whether quotes are data, in the whole file or inside quotes.
    fn unquoted(&self, quoted: Trial) -> Result<Trial> {
        let Hints { records, opened, wrapped, .. } = self.hints;
        let Tally { good, bad, misquoted, .. } = quoted.tally;
        let is_stated = self.choices.quote.is_some();
        let may_be_bare = misquoted > 0 && self.choices.escape.is_none_or(|it| it == Escape::None);
        if may_be_bare
            && (is_stated || wrapped > misquoted && !self.is_tabbed() || wrapped >= records)
        {
            let bare = self.vary(&quoted, |options| options.bare_quotes = true)?;
            return Ok(if bare.tally.bad < bad { bare } else { quoted });
        }
        // A dump with tabs has no quotes unless it was asked for them, and then it has many.
        let is_dump = self.is_tabbed() && quoted.options.backslashes;
        let is_double = quoted.options.dialect.quotes == quotes(Quote::Mark('"'));
        let may_be_data = is_dump || misquoted > 0 || wrapped == 0 && opened > 0;
        if is_stated || !is_double || !may_be_data || wrapped + 1 >= records.max(3) {
            return Ok(quoted);
        }
        let none = self.vary(&quoted, |options| options.dialect.quotes = None)?;
        let is_better = misquoted > 0 && none.tally.bad < bad;
        // A stray quote may be closed by another, lines below.
        let is_as_good = none.tally.bad == bad && (is_dump || none.tally.good > good);
        if wrapped == 0 && (is_better || is_as_good && is_dump) {
            Ok(none)
        } else if is_better || is_as_good {
            let help =
                "pass `--quote double` if they wrap the values, or `--quote none` to keep them";
            Err(question("the double quotes in this file may be marks or data", help))
        } else {
            Ok(quoted)
        }
    }
}

impl Hints {
    fn of(block: &Block, delimiter: &str) -> Self {
        let good = (0..block.len()).map(|row| block.raw(row));
        let mut hints = Self::default();
        for raw in good.chain(block.bad.iter().map(|bad| block.bad_raw(bad))) {
            hints.records += 1;
            if memchr::memchr3(b'"', b'\'', b'\\', raw).is_none() {
                hints.unquoted += 1;
                continue;
            }
            let record = block.framing().display(raw);
            let filled = record.trim_matches(|it: char| it == ' ' || delimiter.contains(it));
            hints.unquoted += u64::from(!is_wrapped(filled, '"') && !is_wrapped(filled, '\''));
            for piece in record.split(['\n', '\r']).flat_map(|line| line.split(delimiter)) {
                let piece = piece.trim_matches(' ');
                hints.opened += u64::from(piece.starts_with('"'));
                hints.wrapped += u64::from(is_wrapped(piece, '"'));
                hints.empty_quotes += u64::from(matches!(piece, "\"\"" | "''"));
                hints.in_single_quotes += u64::from(is_wrapped(piece, '\''));
                hints.null_marks += u64::from(piece == NULL_MARK);
                hints.backslashed += u64::from(piece != NULL_MARK && piece.contains('\\'));
            }
        }
        hints
    }

    fn add(&mut self, other: Self) {
        self.records += other.records;
        self.opened += other.opened;
        self.wrapped += other.wrapped;
        self.empty_quotes += other.empty_quotes;
        self.unquoted += other.unquoted;
        self.in_single_quotes += other.in_single_quotes;
        self.null_marks += other.null_marks;
        self.backslashed += other.backslashed;
    }
}

fn is_wrapped(text: &str, mark: char) -> bool {
    text.strip_prefix(mark).is_some_and(|rest| rest.ends_with(mark))
}
