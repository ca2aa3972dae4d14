//! A utility's task, in which each import has a layout and statements of its own.

use super::Binding;
use super::columns::typed;
use super::layout::Import;
use crate::diagnostic::{MappedText, Span};
use crate::plan::findings::all;
use crate::plan::{
    Branch, Consumer, DmlGroup, DmlStatement, Formula, Group, Load, Loader, Marks, Receiver, Route,
    Task, Transfer,
};
use crate::record::Field;
use crate::sql::bind::{Expression, ExpressionKind};
use crate::sql::syntax::{self, ast};
use crate::value::{DataType, Value};

/// The field that tells the records of several imports apart.
const IMPORT: &str = "number of the import";

/// The fields of all the layouts, side by side. A record has NULL in those of the others.
struct Union {
    fields: Vec<Field>,
    /// Where those of each import start.
    starts: Vec<usize>,
}

impl Union {
    fn of(imports: &[Import]) -> Self {
        let (mut fields, mut starts) = (Vec::new(), Vec::new());
        for (place, import) in imports.iter().enumerate() {
            let same = imports[..place].iter().position(|other| other.fields == import.fields);
            starts.push(same.map_or(fields.len(), |same| starts[same]));
            if same.is_none() {
                fields.extend(import.fields.iter().cloned());
            }
        }
        fields.extend((imports.len() > 1).then(|| Field::new(IMPORT, DataType::Integer.into())));
        Self { fields, starts }
    }

    /// With `own` for the fields of one import, and no names for those of the others.
    fn seen_by(&self, import: usize, own: Vec<Field>) -> Vec<Field> {
        let mut fields = self.fields.clone();
        fields.iter_mut().filter(|it| it.name != IMPORT).for_each(|field| field.name.clear());
        fields[self.starts[import]..].iter_mut().zip(own).for_each(|(field, own)| *field = own);
        fields
    }

    fn branch(&self, import: usize, mut branch: Branch) -> Branch {
        let constant = |field: &Field| {
            let value =
                if field.name == IMPORT { Value::Integer(import as i64) } else { Value::Null };
            Expression::new(ExpressionKind::Literal(value), field.value_type.clone())
        };
        let own = std::mem::replace(&mut branch.items, self.fields.iter().map(constant).collect());
        branch.items[self.starts[import]..].iter_mut().zip(own).for_each(|(item, own)| *item = own);
        branch
    }
}

/// Holds for the records of one import that meet `condition`.
fn of_import(import: usize, condition: Option<&Formula>, span: Span) -> Formula {
    use ast::ExpressionKind::{And, Column, Compare, Literal};
    let node = |kind| ast::Expression { kind, span };
    let left = node(Column { table: None, name: ast::Name { text: IMPORT.into(), span } }).into();
    let right = node(Literal(ast::Literal::Number(import.to_string()))).into();
    let test = node(Compare { operator: ast::Comparison::Equal, left, right });
    match condition {
        Some(it) => Formula { sql: node(And(vec![test, it.sql.clone()])), partial: it.partial },
        None => Formula { sql: test, partial: false },
    }
}

/// The one group of `part`, with its targets among those of `whole`. A macro brings its own.
fn adopt_group(whole: &mut Loader, mut part: Loader) -> Option<Group> {
    let mut group = part.groups.pop()?;
    for dml in &mut group.statements {
        let target = part.targets.get(dml.target)?;
        let known = whole.targets.iter().position(|it| it.table.name == target.table.name);
        dml.target = known.unwrap_or(whole.targets.len());
        whole.targets.extend(known.is_none().then(|| target.clone()));
    }
    Some(group)
}

impl Binding<'_> {
    pub(super) fn task(
        &mut self,
        receiver: &Receiver,
        load: &Load,
        task: &Task,
    ) -> Option<Transfer> {
        let flow = self.flow;
        if flow.producers.is_empty() {
            return self.task_without_import(receiver, load).filter(|_| flow.complete);
        }
        let imports = all(flow.producers.iter().map(|producer| self.import(producer)))?;
        let union = Union::of(&imports);
        let bare = Load { groups: Vec::new(), routes: Vec::new(), ..load.clone() };
        let mut loader = self.loader(receiver, &bare, &union.fields);
        let session = receiver.operator.session(&self.context.settings);
        let clauses = task.applies.iter().zip(&load.routes).zip(&load.groups);
        let applies = all(clauses.map(|((apply, (condition, groups)), group)| {
            let (place, import) = (apply.import, imports.get(apply.import)?);
            let alone = Load { groups: vec![group.clone()], ..bare.clone() };
            let mut sent = union.seen_by(place, import.sent());
            sent.iter_mut().filter(|it| it.name == IMPORT).for_each(|field| field.name.clear());
            let bound = self.loader(receiver, &alone, &sent);
            let numbered =
                (imports.len() > 1).then(|| of_import(place, condition.as_ref(), group.span));
            let tested = typed(&union.seen_by(place, import.fields.clone()));
            let condition = match numbered.as_ref().or(condition.as_ref()) {
                Some(condition) => Some(self.condition(condition, &tested, &session)?),
                None => None,
            };
            Some((
                Route { condition, groups: groups.clone() },
                adopt_group(loader.as_mut()?, bound?)?,
            ))
        }));
        let mut loader = loader?;
        (loader.routes, loader.groups) = applies?.into_iter().unzip();
        let branches = imports.into_iter().enumerate().map(|(at, it)| union.branch(at, it.branch));
        let consumers = vec![Consumer::Table(Box::new(loader))];
        Some(Transfer { branches: branches.collect(), fields: typed(&union.fields), consumers })
    }

    /// A delete task, or an END LOADING that applies what earlier runs have kept.
    fn task_without_import(&mut self, receiver: &Receiver, load: &Load) -> Option<Transfer> {
        let target = self.findings.ok(self.target_table(&load.targets.first()?.table))?;
        let paused = self.context.paused.iter().rfind(|paused| paused.target == target.name);
        let (mut load, mut fields) = (load.clone(), Vec::new());
        if let Some(paused) = paused.filter(|_| !load.delete_task) {
            fields
                .extend(paused.fields.iter().map(|it| Field::new(&it.name, it.value_type.clone())));
            let (mut text, span) = (MappedText::default(), load.span);
            text.push(
                paused.statement.as_deref().unwrap_or_default(),
                Span { end: span.start, ..span },
            );
            for statement in self.findings.ok(syntax::parse(&text))? {
                let (statements, marks) =
                    (vec![DmlStatement::Written(statement)], Marks::new(false));
                load.groups =
                    vec![DmlGroup { statements, upsert: false, marks, fields: Vec::new(), span }];
                load.routes = vec![(None, 0..1)];
            }
        }
        let consumers = vec![Consumer::Table(Box::new(self.loader(receiver, &load, &fields)?))];
        Some(Transfer { branches: Vec::new(), fields: typed(&fields), consumers })
    }
}
