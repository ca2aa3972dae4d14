//! An APPLY that moves records: its producers, their schemas and its consumers.

use std::collections::HashMap;
use std::num::NonZeroU64;
use std::sync::Arc;

use super::codes::{BAD_COLUMN, MISPLACED_OPERATOR, MISSING_SCHEMA};
use super::file::{check_reader, check_writer, file_sink, file_source, names_file};
use super::operator::Used;
use super::sql::{formula, known_name};
use super::{Compiler, Operator, check_width, duplicate};
use crate::diagnostic::{Diagnostic, Span};
use crate::language::Mode;
use crate::language::tpt::operator::{OperatorType, Role};
use crate::language::tpt::script::ast;
use crate::plan::codes::UNFIT_STATEMENT;
use crate::plan::findings::all;
use crate::plan::{
    self, FieldNames, Flow, Formula, Input, Item, Output, Producer, Protocol, Queries, QueryKind,
    Receiver, Schema,
};
use crate::sql::syntax::ast::{ExpressionKind, Query};

impl<'a> Compiler<'a> {
    pub(super) fn flow(
        &mut self,
        used: Vec<(&ast::Clause, Used)>,
        selects: &'a [ast::Select],
    ) -> Flow {
        let mut receivers = Vec::new();
        for (clause, used) in used {
            let receiver = self.receiver(clause, used, !selects.is_empty());
            receivers.extend(self.needed(receiver));
        }
        self.findings.extend(plan::table_clashes(&receivers));
        self.check_files_differ(&receivers);
        let producers = self.producers(selects, &receivers);
        let producers = self.needed(producers).unwrap_or_default();
        if let Some(delivered) = producers.first().and_then(delivered_names) {
            receivers.iter().for_each(|receiver| self.check_fields_used(receiver, &delivered));
        }
        if let Some(whole) = producers.first().filter(|producer| producer.items.is_empty()) {
            self.check_inherited_schema(&whole.schema, &receivers);
        }
        Flow { producers, receivers, complete: self.complete }
    }

    fn receiver(&mut self, clause: &ast::Clause, used: Used, fed: bool) -> Option<Receiver> {
        let operator = &used.operator;
        let protocol = operator.protocol();
        if matches!(operator.kind().role(), Role::Producer | Role::Filter) {
            let help = "after TO comes an operator that takes records, such as Load";
            return self.findings.fail(misplaced(operator, "cannot take records").help(help));
        }
        if !fed
            && operator.kind().role() == Role::Consumer
            && !protocol.is_some_and(Protocol::is_bulk)
        {
            let help = "add SELECT * FROM OPERATOR (...) before the APPLY's semicolon";
            return self.findings.fail(misplaced(operator, "is given no records").help(help));
        }
        let load = protocol.map(|protocol| self.load(protocol, clause, operator, fed));
        let database = load.as_ref().map_or(operator.database(), |load| &load.database);
        let schema = self.stated_schema(&used, database);
        if operator.kind() == OperatorType::Writer {
            let fields = schema.as_ref().and_then(Schema::written);
            self.findings.extend(check_writer(&operator.attributes, fields));
            if let Some(group) = clause.routes.iter().flat_map(|route| &route.groups).next() {
                self.findings.add(
                    Diagnostic::error(&UNFIT_STATEMENT, "a file takes records, not SQL")
                        .label(group.span, format!("`{}` cannot run this", operator.name))
                        .help("write APPLY TO OPERATOR, with nothing before TO"),
                );
            }
        }
        let output = match load {
            Some(load) => Some(Output::Tables(Box::new(load))),
            None => self.file_output(operator),
        };
        let output = output.unwrap_or(Output::Unknown);
        Some(Receiver { operator: operator.lowered(), schema, output })
    }

    fn file_output(&mut self, operator: &Operator) -> Option<Output> {
        let Operator { name, attributes, instances, .. } = operator;
        if operator.kind() != OperatorType::Writer || !names_file(attributes) {
            return None;
        }
        let sink = self.findings.ok(file_sink(name, attributes, *instances, self.file_encoding))?;
        Some(Output::File(Box::new(sink)))
    }

    fn input(&mut self, operator: &Operator, queries: Vec<(Query, String)>) -> Option<Input> {
        let attributes = &operator.attributes;
        let kind = match operator.kind() {
            OperatorType::Reader if names_file(attributes) => {
                let source = self.findings.ok(file_source(attributes, self.file_encoding))?;
                return Some(Input::Files(Box::new(source)));
            }
            OperatorType::Export => QueryKind::Export,
            OperatorType::Selector => QueryKind::Selector,
            _ => return None,
        };
        let each = attributes.integer("OutLimit").unwrap_or(0);
        Some(Input::Queries(Queries {
            export: None,
            kind,
            queries,
            limit: NonZeroU64::new(each.saturating_mul(operator.instances as u64)),
            formatted: operator.in_report_mode(),
            span: attributes.span("SelectStmt"),
        }))
    }

    /// A writer with no schema of its own writes its producer's.
    fn check_inherited_schema(&mut self, schema: &Schema, receivers: &[Receiver]) {
        for receiver in receivers.iter().filter(|it| it.schema.is_none()) {
            let operator = &self.used[receiver.operator.number];
            if operator.kind() == OperatorType::Writer {
                self.findings.extend(check_writer(&operator.attributes, schema.written()));
            }
        }
    }

    /// The writer that finished last would replace the other's records.
    fn check_files_differ(&mut self, receivers: &[Receiver]) {
        let mut first_uses = HashMap::new();
        for operator in receivers.iter().map(|receiver| &self.used[receiver.operator.number]) {
            let Some(path) = operator.file() else { continue };
            if let Some(first) = first_uses.insert(path, operator.span) {
                let message = "two operators of one step write the same file";
                let error = operator.attributes.invalid("FileName", message);
                self.findings
                    .add(error.label(first, "this writes it too").help("give each its own"));
            }
        }
    }

    fn producers(
        &mut self,
        selects: &'a [ast::Select],
        receivers: &[Receiver],
    ) -> Option<Vec<Producer>> {
        let branches = all(selects.iter().map(|select| self.producer(select, receivers)))?;
        let shared = branches.iter().find(|(_, stated)| *stated).map(|(it, _)| it.schema.clone());
        let mut producers = Vec::new();
        for (mut producer, stated) in branches {
            let operator = self.used[producer.operator.number].clone();
            if !stated {
                let inferred = shared.clone().or_else(|| self.infer(&operator, receivers));
                producer.schema = inferred.unwrap_or(Schema::Unknown);
            }
            if let Schema::Table { delimited, .. } | Schema::Query { delimited, .. } =
                &mut producer.schema
            {
                *delimited |= operator.delivers_text();
            }
            self.complete &= !matches!(producer.schema, Schema::Unknown);
            self.check_producer(&producer, &operator);
            producers.push(producer);
        }
        self.check_branches_agree(&producers);
        Some(producers)
    }

    /// Also gives whether the producer has a schema of its own.
    fn producer(
        &mut self,
        select: &'a ast::Select,
        receivers: &[Receiver],
    ) -> Option<(Producer, bool)> {
        for filter in &select.via {
            self.complete = false;
            self.findings.add(
                Diagnostic::unsupported("filter operators")
                    .label(filter.span, "records go through this")
                    .help("WHERE and CASE in the SELECT can drop and change records"),
            );
        }
        let items = self.items(&select.items);
        let used = self.operator(&select.operator)?;
        let operator = &used.operator;
        if operator.kind().role() != Role::Producer {
            let help = "after FROM comes a DATACONNECTOR PRODUCER, EXPORT or SELECTOR";
            return self.findings.fail(misplaced(operator, "produces no records").help(help));
        }
        let reads_files = operator.kind() == OperatorType::Reader;
        // A reader has no logon, so the tables that describe its files are found as the target is.
        let load = receivers.iter().find_map(Receiver::load).filter(|_| reads_files);
        let database = load.map_or(operator.database(), |load| &load.database);
        let mut schema = self.stated_schema(&used, database);
        let mut queries = Vec::new();
        if !reads_files {
            let parsed = self.select_statements(&operator.attributes);
            queries = self.needed(parsed).unwrap_or_default();
            let own = queries.first().map(|(query, _)| Schema::Query {
                query: Arc::new(query.clone()),
                database: database.into(),
                delimited: false,
            });
            schema = schema.or(own).or(Some(Schema::Unknown));
        }
        let stated = schema.is_some();
        let named = self.script.character_set.as_ref().and_then(|name| name.known());
        let is_ascii = named.is_some_and(|name| name.as_str().to_uppercase().contains("ASCII"));
        let producer = Producer {
            character_set: self.encoding.filter(|_| !is_ascii),
            operator: operator.lowered(),
            input: self.input(operator, queries).unwrap_or(Input::Unknown),
            schema: schema.unwrap_or(Schema::Unknown),
            items: items?,
            condition: select.condition.as_ref().map(formula),
            span: select.span,
        };
        Some((producer, stated))
    }

    /// The schema of a reader that names none.
    fn infer(&mut self, reader: &Operator, receivers: &[Receiver]) -> Option<Schema> {
        if let Some(schema) = receivers.iter().find_map(|receiver| receiver.schema.clone()) {
            return Some(schema);
        }
        let load = receivers.iter().find_map(Receiver::load);
        let database = load.map_or(reader.database(), |load| &load.database);
        let source_database = self.variables.text("SourceWorkingDatabase");
        let database = source_database.map_or(database, |name| name.value.as_str().trim());
        let select = ["SourceSelectStmt", "ExportSelectStmt", "SelectStmt"];
        let defined = if let Some(table) = self.variables.text("SourceTable") {
            self.table_schema(table, false)
        } else if let Some(target) = load.and_then(|load| load.targets.first()) {
            return Some(Schema::Table { table: target.table.clone(), delimited: false });
        } else if let Some(query) = select.iter().find_map(|name| self.variables.text(name)) {
            self.query_schema(query, false)
        } else if self.complete && !(self.mode == Mode::Lint && reader.template.is_some()) {
            let help = match reader.template {
                Some(template) => format!("pass it one, as in {}(my_schema)", template.name),
                None => "add `SCHEMA my_schema` after its TYPE".into(),
            };
            let message = format!("`{}` has no schema, and feeds no table", reader.name);
            let error = Diagnostic::error(&MISSING_SCHEMA, message);
            self.findings.fail(error.label(reader.span, "its fields are not known").help(help))
        } else {
            None
        };
        Some(self.resolve_schema(defined?, reader, database))
    }

    fn items(&mut self, written: &[ast::Item]) -> Option<Vec<Item>> {
        self.findings.ok(check_width(written.iter().map(|item| item.value.sql.span)))?;
        let items = all(written.iter().map(|item| self.item(item)))?;
        let mut first_uses: HashMap<String, Span> = HashMap::new();
        for (name, _) in &items {
            if let Some(first) = first_uses.insert(name.text.to_ascii_lowercase(), name.span) {
                self.findings
                    .add(duplicate("columns", name, first).help("name one of them with AS"));
            }
        }
        Some(items.into_iter().map(|(_, item)| item).collect())
    }

    fn item<'i>(
        &mut self,
        ast::Item { value, alias }: &'i ast::Item,
    ) -> Option<(&'i ast::Name, Item)> {
        let copies = matches!(value.sql.kind, ExpressionKind::Column { .. });
        let Some(name) = alias.as_ref().or(value.fields.first().filter(|_| copies)) else {
            let error = Diagnostic::error(&BAD_COLUMN, "a computed column needs a name")
                .label(value.sql.span, "this value has none")
                .help("add AS and a name, which the DML can then use as `:name`");
            let is_certain = !value.unknown && !self.findings.has_error_in(value.sql.span);
            self.findings.extend(is_certain.then_some(error));
            return None;
        };
        let declared = self.columns.get(&name.text.to_ascii_lowercase()).filter(|_| !copies);
        let item =
            Item { name: known_name(name)?, value: formula(value), declared: declared.cloned() };
        Some((name, item))
    }

    fn check_producer(&mut self, producer: &Producer, operator: &Operator) {
        let fields = producer.schema.written();
        if operator.kind() == OperatorType::Reader {
            self.findings.extend(check_reader(&operator.attributes, fields));
        }
        let Some(fields) = fields else { return };
        let names = FieldNames::new(fields.iter().map(|field| field.name.as_str()));
        let values = producer.items.iter().map(|item| &item.value).chain(&producer.condition);
        self.findings.extend(names.check(values.flat_map(Formula::fields)));
    }

    fn check_branches_agree(&mut self, producers: &[Producer]) {
        let mut counted =
            producers.iter().filter_map(|it| Some((it, delivered_names(it)?.count())));
        let Some((first, expected)) = counted.next() else { return };
        for (branch, count) in counted.filter(|(_, count)| *count != expected) {
            self.findings.add(plan::unequal_branches((first, expected), (branch, count)));
        }
    }

    fn check_fields_used(&mut self, receiver: &Receiver, delivered: &FieldNames) {
        let Some(load) = receiver.load() else { return };
        let uses = load.fields_used();
        let renamed = match &receiver.schema {
            Some(Schema::Written(own)) => {
                let own = FieldNames::new(own.iter().map(|field| field.name.as_str()));
                delivered.give_way_to(&own, &uses)
            }
            _ => false,
        };
        if !renamed {
            self.findings.extend(delivered.check(uses));
        }
    }
}

/// None if they come from a table.
fn delivered_names(producer: &Producer) -> Option<FieldNames<'_>> {
    Some(match producer.items[..] {
        [] => FieldNames::new(producer.schema.written()?.iter().map(|field| field.name.as_str())),
        _ => FieldNames::new(producer.items.iter().map(|item| item.name.text.as_str())),
    })
}

fn misplaced(operator: &Operator, complaint: &str) -> Diagnostic {
    Diagnostic::error(&MISPLACED_OPERATOR, format!("`{}` {complaint}", operator.name))
        .label(operator.span, format!("its TYPE is {}", operator.kind().keywords()))
}
