//! The values and conditions of SELECT, WHERE and CASE, as the SQL trees that mean the same.

use super::{Builder, Pair, child, children, has};
use crate::language::tpt::script::ast;
use crate::language::tpt::script::grammar::Rule;
use crate::language::tpt::script::token::TokenKind;
use crate::sql::syntax::ast::{
    BinaryOperator, BuiltIn, Call, CastStyle, Comparison, Expression, ExpressionKind as Kind,
    Literal, Name, Quantifier, Set, TypePhrase,
};
use crate::sql::syntax::lexer::too_deep;
use crate::value::TrimSide;

/// The deepest tree, since later stages recurse over it.
const DEPTH_LIMIT: usize = 200;

impl Builder<'_> {
    pub(super) fn expression(&mut self, pair: &Pair) -> Option<ast::Expression> {
        let unknown = self.tokens(pair).iter().any(|token| token.kind == TokenKind::Variable);
        let mut translator = Translator { builder: self, fields: Vec::new() };
        let sql = translator.value(pair.clone(), 0)?;
        Some(ast::Expression { sql, fields: translator.fields, unknown })
    }
}

/// `||` joins a number as it is written, as it does everywhere else in a script. SQL would pad it.
fn spelled(part: Expression) -> Expression {
    match part.kind {
        Kind::Literal(Literal::Number(digits)) => {
            Expression { kind: Kind::Literal(Literal::Text(digits)), ..part }
        }
        _ => part,
    }
}

struct Translator<'b, 'a> {
    builder: &'b mut Builder<'a>,
    fields: Vec<ast::Name>,
}

impl Translator<'_, '_> {
    fn value(&mut self, mut pair: Pair, depth: usize) -> Option<Expression> {
        // Most rungs of the ladder hold just the next one.
        while pair.as_rule() != Rule::operand && pair.clone().into_inner().len() == 1 {
            pair = pair.into_inner().next()?;
        }
        let span = self.builder.span(&pair);
        let chained = matches!(pair.as_rule(), Rule::sum | Rule::product);
        let depth = depth + if chained { pair.clone().into_inner().len() / 2 } else { 1 };
        if depth > DEPTH_LIMIT {
            self.builder.diagnostics.push(too_deep(span, DEPTH_LIMIT));
            return None;
        }
        let kind = match pair.as_rule() {
            Rule::expression => Kind::Or(self.all(&pair, Rule::conjunction, depth)?),
            Rule::conjunction => Kind::And(self.all(&pair, Rule::predicate, depth)?),
            Rule::joined => Kind::Concatenate(
                self.all(&pair, Rule::sum, depth)?.into_iter().map(spelled).collect(),
            ),
            Rule::predicate => return self.predicate(&pair, depth),
            Rule::sum | Rule::product => return self.arithmetic(pair, depth),
            Rule::factor => {
                let operand = self.value(child(&pair, Rule::operand)?, depth)?;
                match children(&pair, Rule::minus).count() % 2 {
                    0 => operand.kind,
                    _ => Kind::Negate(Box::new(operand)),
                }
            }
            _ => self.operand(&pair, depth)?,
        };
        Some(Expression { kind, span })
    }

    fn all(&mut self, pair: &Pair, rule: Rule, depth: usize) -> Option<Vec<Expression>> {
        children(pair, rule).map(|child| self.value(child, depth)).collect()
    }

    fn arithmetic(&mut self, pair: Pair, depth: usize) -> Option<Expression> {
        let mut parts = pair.into_inner();
        let mut left = self.value(parts.next()?, depth)?;
        while let Some((sign, right)) = parts.next().zip(parts.next()) {
            let operator = match sign.as_rule() {
                Rule::plus => BinaryOperator::Add,
                Rule::minus => BinaryOperator::Subtract,
                Rule::star => BinaryOperator::Multiply,
                _ => BinaryOperator::Divide,
            };
            let right = Box::new(self.value(right, depth)?);
            let span = left.span.to(right.span);
            left =
                Expression { kind: Kind::Binary { operator, left: Box::new(left), right }, span };
        }
        Some(left)
    }

    fn predicate(&mut self, pair: &Pair, depth: usize) -> Option<Expression> {
        let span = self.builder.span(pair);
        let mut operands = self.all(pair, Rule::joined, depth)?.into_iter().map(Box::new);
        let value = operands.next()?;
        let test = pair.clone().into_inner().next_back()?;
        let mut negations = children(pair, Rule::kw_not).count();
        let mut others = self.all(&test, Rule::joined, depth)?.into_iter();
        let kind = match (test.as_rule(), operands.next()) {
            (_, Some(right)) => {
                let operator = comparison(child(pair, Rule::comparison)?.as_str());
                Kind::Compare { operator, left: value, right }
            }
            (Rule::null_test, _) => {
                negations += usize::from(has(&test, Rule::kw_not));
                Kind::IsNull(value)
            }
            (Rule::like, _) => {
                let (patterns, escape) = (vec![others.next()?], others.next().map(Box::new));
                Kind::Like {
                    value,
                    quantifier: Quantifier::Any,
                    patterns: Set::List(patterns),
                    escape,
                }
            }
            (Rule::in_list, _) => Kind::Quantified {
                operator: Comparison::Equal,
                quantifier: Quantifier::Any,
                left: value,
                set: Set::List(others.collect()),
            },
            (Rule::between, _) => Kind::Between {
                value,
                low: Box::new(others.next()?),
                high: Box::new(others.next()?),
            },
            _ => value.kind,
        };
        let plain = Expression { kind, span };
        Some(match negations % 2 {
            0 => plain,
            _ => Expression { kind: Kind::Not(Box::new(plain)), span },
        })
    }

    fn operand(&mut self, pair: &Pair, depth: usize) -> Option<Kind> {
        let first = pair.clone().into_inner().next()?;
        let token = self.builder.tokens(&first).first()?;
        Some(match first.as_rule() {
            Rule::string => {
                self.builder.check_encoding(token);
                Kind::Literal(Literal::Text(token.contents()))
            }
            Rule::number => Kind::Literal(Literal::Number(token.contents())),
            Rule::lparen => self.value(child(pair, Rule::expression)?, depth)?.kind,
            Rule::case => self.case(&first, depth)?,
            Rule::cast => {
                let value = Box::new(self.value(child(&first, Rule::expression)?, depth)?);
                let Some(target) = self.builder.column_type(&child(&first, Rule::data_type)?)
                else {
                    return Some(value.kind);
                };
                let target = TypePhrase {
                    data: Some(target.data),
                    span: target.span,
                    ..TypePhrase::default()
                };
                Kind::Cast { value, target: Box::new(target), style: CastStyle::Cast }
            }
            Rule::name => {
                let name = self.builder.name(&first)?;
                match child(pair, Rule::arguments) {
                    Some(arguments) => call(&name, self.all(&arguments, Rule::expression, depth)?),
                    None => self.field(name),
                }
            }
            _ => Kind::Literal(Literal::Null),
        })
    }

    fn field(&mut self, name: ast::Name) -> Kind {
        let built_ins = [
            ("CURRENT_DATE", BuiltIn::Date),
            ("CURRENT_TIME", BuiltIn::CurrentTime),
            ("CURRENT_TIMESTAMP", BuiltIn::CurrentTimestamp),
        ];
        if let Some((_, value)) =
            built_ins.into_iter().find(|(word, _)| !name.quoted && name.is(word))
        {
            return Kind::BuiltIn { value, precision: None };
        }
        let column = Name { text: name.text.clone(), span: name.span };
        self.fields.push(name);
        Kind::Column { table: None, name: column }
    }

    fn case(&mut self, pair: &Pair, depth: usize) -> Option<Kind> {
        let (mut operand, mut branches, mut otherwise) = (None, Vec::new(), None);
        for part in pair.clone().into_inner() {
            match part.as_rule() {
                Rule::when => {
                    let mut halves = self.all(&part, Rule::expression, depth)?.into_iter();
                    branches.push((halves.next()?, halves.next()?));
                }
                Rule::expression => {
                    let slot = if branches.is_empty() { &mut operand } else { &mut otherwise };
                    *slot = Some(Box::new(self.value(part, depth)?));
                }
                _ => {}
            }
        }
        Some(Kind::Case { operand, branches, otherwise })
    }
}

fn comparison(sign: &str) -> Comparison {
    match sign {
        "=" => Comparison::Equal,
        "<" => Comparison::Less,
        "<=" => Comparison::LessOrEqual,
        ">" => Comparison::Greater,
        ">=" => Comparison::GreaterOrEqual,
        _ => Comparison::NotEqual,
    }
}

fn call(name: &ast::Name, mut arguments: Vec<Expression>) -> Kind {
    let trims = name.is("TRIM") && arguments.len() == 1;
    if let Some(value) = arguments.pop_if(|_| trims) {
        return Kind::Trim { side: TrimSide::Both, character: None, value: Box::new(value) };
    }
    let name = Name { text: name.text.clone(), span: name.span };
    Kind::Call(Box::new(Call {
        database: None,
        order_by: Vec::new(),
        name,
        arguments,
        distinct: false,
        ignore_nulls: false,
        window: None,
    }))
}
