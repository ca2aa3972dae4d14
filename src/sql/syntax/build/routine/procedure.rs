//! Blocks, choices and loops.

use super::super::{Builder, Pair, Parts, first, mistake};
use super::check_unique;
use crate::diagnostic::{Diagnostic, Result, closest};
use crate::sql::syntax::Rule;
use crate::sql::syntax::ast::{
    Block, Choice, Comparison, Condition, Cursor, Expression, ExpressionKind, Instruction,
    InstructionKind, Local, Loop, Name, Procedure, Security, Target,
};

/// How much of the tree's depth one level of instructions takes.
const LEVELS: usize = 4;

/// Builds the body of one procedure.
pub(super) struct Body<'a> {
    pub builder: &'a Builder<'a>,
    pub cursors: Vec<Cursor>,
    /// The places of those that are in reach, the nearest last. So are the next two lists.
    pub cursors_in_reach: Vec<usize>,
    pub conditions: Vec<Condition>,
    /// Each with whether it is a loop's.
    labels: Vec<(String, bool)>,
    pub is_in_handler: bool,
}

impl Builder<'_> {
    pub(super) fn procedure(&self, pair: &Pair) -> Result<Procedure> {
        let (cursors, cursors_in_reach, conditions, labels) = Default::default();
        let mut body = Body {
            builder: self,
            cursors,
            cursors_in_reach,
            conditions,
            labels,
            is_in_handler: false,
        };
        let kinds = [(Rule::kw_invoker, Security::Invoker), (Rule::kw_owner, Security::Owner)];
        let security = pair.find(Rule::security).and_then(|it| it.choice(&kinds));
        Ok(Procedure {
            body: body.instruction(&pair.child(Rule::instruction)?)?,
            cursors: body.cursors,
            security: security.unwrap_or(Security::Creator),
        })
    }
}

pub(super) fn upper(name: &Name) -> String {
    name.text.to_ascii_uppercase()
}

pub(super) fn undeclared<'n>(
    noun: &str,
    name: &Name,
    known: impl IntoIterator<Item = &'n str>,
) -> Diagnostic {
    let help = match closest(&name.text, known) {
        Some(meant) => format!("did you mean `{meant}`?"),
        None => "declare it in this block, or in one around it".to_owned(),
    };
    mistake(name.span, format!("there is no {noun} `{}` here", name.text), &help)
}

impl Body<'_> {
    pub fn instruction(&mut self, pair: &Pair) -> Result<Instruction> {
        let builder = self.builder;
        let action = &first(pair.children().filter(|part| part.as_rule() != Rule::label))?;
        let label = self.label(pair)?;
        let labels = self.labels.len();
        self.labels.extend(label.clone().map(|label| (label, action.as_rule() != Rule::block)));
        let kind = builder.deeper(LEVELS, pair, || self.action(action, label))?;
        self.labels.truncate(labels);
        Ok(Instruction { kind, span: builder.span(pair) })
    }

    fn action(&mut self, pair: &Pair, label: Option<String>) -> Result<InstructionKind> {
        let builder = self.builder;
        Ok(match pair.as_rule() {
            Rule::block => InstructionKind::Block(self.block(pair, label)?),
            Rule::if_choice | Rule::case_choice => InstructionKind::Choice(self.choice(pair)?),
            Rule::plain_loop | Rule::while_loop | Rule::repeat_loop => {
                let condition = pair.optional(Rule::expression, |it| builder.expression(it))?;
                let (while_true, until) =
                    if pair.has(Rule::kw_until) { (None, condition) } else { (condition, None) };
                let body = self.instructions_in(pair)?;
                InstructionKind::Loop(Box::new(Loop { label, while_true, until, body }))
            }
            Rule::for_loop => self.for_loop(pair, label)?,
            Rule::leave => self.leave(pair)?,
            Rule::set_variable => {
                InstructionKind::Set(first(self.targets(pair)?)?, builder.expression_in(pair)?)
            }
            Rule::signal => self.signal(pair)?,
            Rule::get_diagnostics => self.diagnostics(pair)?,
            _ => self.sql(pair)?,
        })
    }

    pub fn instructions_in(&mut self, parent: &Pair) -> Result<Vec<Instruction>> {
        let list = parent.child(Rule::instructions)?;
        list.all(Rule::instruction).map(|it| self.instruction(&it)).collect()
    }

    pub fn targets(&self, parent: &Pair) -> Result<Vec<Target>> {
        parent.each(Rule::variable, |variable| {
            let mut names = self.builder.names(variable)?;
            Ok(Target { name: first(names.pop())?, owner: names.pop() })
        })
    }

    fn label(&self, pair: &Pair) -> Result<Option<String>> {
        let name = |label: &Pair| self.builder.name(&label.child(Rule::label_name)?);
        let label = pair.optional(Rule::label, name)?.as_ref().map(upper);
        match self.builder.names(pair)?.pop() {
            Some(end) if Some(upper(&end)) != label => {
                let message = format!("what ends here is not labelled `{}`", end.text);
                Err(mistake(end.span, message, "make the two labels agree, or add a semicolon"))
            }
            _ => Ok(label),
        }
    }

    fn leave(&self, pair: &Pair) -> Result<InstructionKind> {
        let name = self.builder.name_in(pair)?;
        let label = upper(&name);
        match self.labels.iter().rfind(|(known, _)| *known == label) {
            None => Err(undeclared("label", &name, self.labels.iter().map(|it| it.0.as_str()))),
            Some(_) if pair.has(Rule::kw_leave) => Ok(InstructionKind::Leave(label)),
            Some((_, true)) => Ok(InstructionKind::Iterate(label)),
            Some(_) => {
                Err(mistake(name.span, "ITERATE needs the label of a loop", "LEAVE ends a block"))
            }
        }
    }

    fn block(&mut self, pair: &Pair, label: Option<String>) -> Result<Block> {
        let builder = self.builder;
        let (cursors, conditions) = (self.cursors_in_reach.len(), self.conditions.len());
        let mut block = Block { label, ..Block::default() };
        for declared in pair.all(Rule::declare_variables) {
            let value_type = builder.variable_type(&declared)?;
            let written = declared.child(Rule::variable_type)?;
            let initial = written.optional(Rule::initial, |it| builder.expression_in(it))?;
            let local =
                |name| Local { name, value_type: value_type.clone(), initial: initial.clone() };
            block.variables.extend(builder.names(&declared)?.into_iter().map(local));
        }
        check_unique(block.variables.iter().map(|local| &local.name))?;
        for rule in [Rule::declare_condition, Rule::declare_cursor] {
            check_unique(&pair.each(rule, |it| builder.name_in(it))?)?;
        }
        for declared in pair.all(Rule::declare_condition) {
            let name = Some(upper(&builder.name_in(&declared)?));
            self.conditions.push(Condition { name, state: self.state_in(&declared)? });
        }
        for declared in pair.all(Rule::declare_cursor) {
            block.cursors.push(self.declare_cursor(&declared)?);
        }
        for declared in pair.all(Rule::handler) {
            block.handlers.push(self.handler(&declared)?);
        }
        block.body = self.instructions_in(pair)?;
        self.cursors_in_reach.truncate(cursors);
        self.conditions.truncate(conditions);
        Ok(block)
    }

    fn choice(&mut self, pair: &Pair) -> Result<Choice> {
        let builder = self.builder;
        let operand = pair.optional(Rule::expression, |it| builder.expression(it))?;
        let mut branches = Vec::new();
        for branch in pair.all(Rule::branch) {
            let test = builder.expression_in(&branch)?;
            let test = if operand.is_some() { equals_operand(test) } else { test };
            branches.push((test, self.instructions_in(&branch)?));
        }
        let otherwise = match pair.has(Rule::kw_else) {
            true => Some(self.instructions_in(pair)?),
            false => (pair.as_rule() == Rule::if_choice).then(Vec::new),
        };
        Ok(Choice { operand, branches, otherwise })
    }
}

fn equals_operand(value: Expression) -> Expression {
    let span = value.span;
    let operand = ExpressionKind::Field(Name { text: Choice::OPERAND.to_owned(), span });
    let (left, right) = (Box::new(Expression { kind: operand, span }), Box::new(value));
    Expression { kind: ExpressionKind::Compare { operator: Comparison::Equal, left, right }, span }
}
