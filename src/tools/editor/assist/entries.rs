//! The things that may stand at a cursor, with what there is to say about each.

use std::collections::HashMap;

use super::cursor::{Cursor, Expected};
use super::scope::{Scope, columns};
use crate::diagnostic::Span;
use crate::language::tpt::operator::{Attribute, Effect, OperatorType, Role, TEMPLATES, Template};
use crate::language::tpt::script::{self, ast};
use crate::tools::lint::Checked;

/// How many characters of a variable's value or a schema's columns are shown.
const SHOWN: usize = 400;

const KEYWORD_NOTES: &[(&str, &str)] = &[
    ("MARK", "Writes the records that meet this condition to the error table."),
    ("IGNORE", "Drops the records that meet this condition, and counts them."),
    ("DUPLICATE", "An INSERT or UPDATE would make a row that a SET table already has."),
    ("MISSING", "An UPDATE or DELETE finds no row."),
    ("EXTRA", "An UPDATE or DELETE finds more than one row. Stream only."),
    ("SERIALIZE", "Keeps records with the same key in order, as Pintail always does."),
    ("INCLUDE", "Inserts the text of a file."),
    ("SET", "Gives a job variable a value, unless `-u` or `-v` gives it one."),
];

#[derive(Clone, Copy, PartialEq)]
pub enum EntryKind {
    Keyword,
    Type,
    Job,
    Step,
    Schema,
    Field,
    Operator,
    Attribute,
    Value,
    Variable,
}

pub struct Entry {
    pub kind: EntryKind,
    pub label: String,
    /// What to type, where that is more than the label.
    pub spelling: Option<String>,
    /// A line or so, in the script's own terms.
    pub detail: String,
    pub documentation: String,
    pub definition: Option<Span>,
    /// False for what is only worth explaining, such as an operator that Pintail cannot run.
    pub offered: bool,
}

impl Entry {
    fn new(kind: EntryKind, label: impl Into<String>) -> Self {
        let (label, detail, documentation) = (label.into(), String::new(), String::new());
        Self { kind, label, spelling: None, detail, documentation, definition: None, offered: true }
    }

    fn defined(kind: EntryKind, name: &ast::Name, detail: String) -> Self {
        let spelling = name.quoted.then(|| format!("\"{}\"", name.text.replace('"', "\"\"")));
        let (definition, offered) = (Some(name.span), !name.unknown);
        Self { spelling, detail, definition, offered, ..Self::new(kind, &name.text) }
    }

    fn documented(self, documentation: impl Into<String>) -> Self {
        Self { documentation: documentation.into(), ..self }
    }

    fn of_type(self, operator_type: OperatorType) -> Self {
        let lacking = operator_type.unsupported().map(not_supported).unwrap_or_default();
        let entry = self.documented(format!("{}{lacking}", operator_type.doc()));
        Self { offered: entry.offered && lacking.is_empty(), ..entry }
    }
}

/// The likeliest first. Of two with the same label, the first is the one in force.
pub fn at(checked: &Checked, cursor: &Cursor) -> Vec<Entry> {
    let scope = Scope::at(checked, cursor.start);
    let mut entries = match cursor.expected {
        Expected::Nothing | Expected::File { .. } => Vec::new(),
        Expected::Variable => variables(checked, scope, cursor.start),
        Expected::NewVariable => template_variables(&checked.script),
        Expected::OperatorType => {
            let entry = |it: OperatorType| Entry::new(EntryKind::Type, it.keywords()).of_type(it);
            OperatorType::ALL.map(entry).into()
        }
        Expected::ColumnType => {
            script::type_names().map(|name| Entry::new(EntryKind::Type, name)).collect()
        }
        Expected::Schema => scope.schemas().map(schema).collect(),
        Expected::Operator(roles) => operators(scope, roles),
        Expected::Attribute(operator_type) => {
            let mut attributes: Vec<_> = operator_type.attributes().collect();
            attributes.sort_by_key(|it| (!it.required, it.effect != Effect::Applied));
            attributes.into_iter().map(|it| attribute(it.name, it)).collect()
        }
        Expected::Value(attribute) => values(attribute),
        Expected::ProducedField => scope.produced_columns().map(field).collect(),
        Expected::SelectedField => selected_fields(scope),
    };
    entries.extend(cursor.keywords.iter().map(|word| keyword(word)));
    if cursor.quoted {
        entries.iter_mut().for_each(|entry| entry.spelling = None);
    }
    entries
}

fn not_supported(feature: &str) -> String {
    format!(" Not supported: {feature}.")
}

fn shortened(text: &str) -> String {
    match text.char_indices().nth(SHOWN) {
        Some((end, _)) => format!("{}...", &text[..end]),
        None => text.into(),
    }
}

fn keyword(word: &str) -> Entry {
    let note = KEYWORD_NOTES.iter().find(|(keyword, _)| *keyword == word);
    Entry::new(EntryKind::Keyword, word).documented(note.map_or("", |(_, note)| note))
}

pub fn column_type(column: &ast::Column) -> String {
    column.column_type.as_ref().map(|it| it.data.to_string()).unwrap_or_default()
}

fn field(column: &ast::Column) -> Entry {
    Entry::defined(EntryKind::Field, &column.name, column_type(column))
}

fn selected_fields(scope: Scope) -> Vec<Entry> {
    let produced = scope.produced_columns();
    let Some(select) = scope.select().filter(|select| !select.items.is_empty()) else {
        return produced.map(field).collect();
    };
    let produced: HashMap<_, _> = produced.map(|it| (it.name.text.to_lowercase(), it)).collect();
    let selected = |item: &ast::Item| {
        let name = item.alias.as_ref().or(item.value.fields.first())?;
        let column = produced.get(&name.text.to_lowercase()).filter(|_| item.alias.is_none());
        let derived = || Entry::defined(EntryKind::Field, name, "from the SELECT list".into());
        Some(column.map_or_else(derived, |column| field(column)))
    };
    select.items.iter().filter_map(selected).collect()
}

fn schema(schema: &ast::Schema) -> Entry {
    let column = |column: &ast::Column| format!("{} {}", column.name.text, column_type(column));
    let listed: Vec<_> = columns(schema).iter().map(column).collect();
    let detail = match schema.body {
        ast::SchemaBody::Columns(_) => format!("({})", shortened(&listed.join(", "))),
        ast::SchemaBody::Generated { .. } => "generated from a table or a query".into(),
    };
    Entry::defined(EntryKind::Schema, &schema.name, detail)
}

fn operators(scope: Scope, roles: &[Role]) -> Vec<Entry> {
    let typed = |entry: Entry, operator_type: OperatorType| {
        let detail = format!("TYPE {}", operator_type.keywords());
        let entry = entry.of_type(operator_type);
        Entry { detail, offered: entry.offered && roles.contains(&operator_type.role()), ..entry }
    };
    let defined = scope.operators().map(|operator| {
        let entry = Entry::defined(EntryKind::Operator, &operator.name, String::new());
        match OperatorType::named(&operator.operator_type.text) {
            Some(operator_type) => typed(entry, operator_type),
            None => entry,
        }
    });
    let templates = TEMPLATES.iter().map(|template| {
        let mut entry = typed(Entry::new(EntryKind::Operator, template.name), template.operator_type);
        entry.documentation += &format!(
            "\n\nSet its attributes with ATTR, or with job variables whose names start with `{}` or `{}`.",
            template.prefix,
            template.shared_prefix()
        );
        entry
    });
    defined.chain(templates).collect()
}

fn attribute(label: &str, attribute: &Attribute) -> Entry {
    let mut detail = format!("takes {}", attribute.kind.describe());
    detail.extend(attribute.array.then_some(", or a list in brackets"));
    detail.extend(attribute.required.then_some("; required"));
    detail.extend(attribute.default.map(|default| format!("; the default is '{default}'")));
    let effect = match attribute.effect {
        Effect::Applied => String::new(),
        Effect::Ignored | Effect::Checked => " It has no effect in Pintail.".into(),
        Effect::Unsupported(feature) => not_supported(feature),
    };
    let offered = !matches!(attribute.effect, Effect::Unsupported(_));
    let entry = Entry { detail, offered, ..Entry::new(EntryKind::Attribute, label) };
    entry.documented(format!("{}{effect}", attribute.doc))
}

fn values(attribute: &Attribute) -> Vec<Entry> {
    let value = |choice: &&str| Entry {
        spelling: Some(format!("'{choice}'")),
        detail: if attribute.default == Some(choice) { "the default" } else { "" }.into(),
        ..Entry::new(EntryKind::Value, *choice).documented(attribute.doc)
    };
    attribute.kind.choices().iter().map(value).collect()
}

fn variables(checked: &Checked, scope: Scope, offset: usize) -> Vec<Entry> {
    let uses = &checked.script.variable_uses;
    let is_here = |span: Span| span.source == checked.source && span.start == offset;
    let in_force = uses.iter().find(|it| is_here(it.span)).and_then(|it| it.definition);
    let mut masked = HashMap::new();
    let mut assigned = |ast::Assignment { name, value, .. }: &ast::Assignment| {
        let source = value.span.source;
        let text = masked.entry(source).or_insert_with(|| checked.sources.masked_text(source));
        let detail = format!("= {}", shortened(text.get(value.span.range()).unwrap_or_default()));
        let entry = Entry::defined(EntryKind::Variable, name, detail);
        Entry { label: format!("@{}", name.text), ..entry }
    };
    let mut entries: Vec<Entry> = scope.assignments().map(&mut assigned).collect();
    entries.sort_by_key(|entry| entry.definition != in_force);
    entries.extend(uses.iter().filter(|it| it.definition.is_none()).map(|used| {
        let entry = Entry::new(EntryKind::Variable, format!("@{}", used.name));
        let entry = Entry { offered: !is_here(used.span), ..entry };
        entry.documented("A job variable with no value here. Give it one with SET, `-u` or `-v`.")
    }));
    entries
}

/// The variables that set the attributes of the templates which the script uses.
fn template_variables(script: &ast::Script) -> Vec<Entry> {
    let applies = script.steps.iter().filter_map(|step| step.apply.as_ref());
    let references = applies.flat_map(|apply| {
        let consumers = apply.clauses.iter().flat_map(|clause| &clause.operators);
        consumers.chain(apply.selects.iter().map(|select| &select.operator))
    });
    let used: Vec<_> = references.filter_map(|it| Template::named(&it.name.text)).collect();
    let mut entries = Vec::new();
    for template in TEMPLATES.iter().filter(|template| used.contains(template)) {
        for row in template.operator_type.attributes() {
            entries.extend(template.variables(row).enumerate().map(|(rank, name)| {
                let entry = attribute(&name, row);
                Entry { kind: EntryKind::Variable, offered: entry.offered && rank == 0, ..entry }
            }));
        }
    }
    entries
}
