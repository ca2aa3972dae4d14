//! The style: where lines may break, and how far they are indented.

use std::ops::Range;

use crate::language::tpt::script::{Node, Rule, TokenKind, Written};

pub const INDENT: usize = 2;

pub struct Layout {
    pub pieces: Vec<Piece>,
    /// Whether the text is whole statements with no DEFINE JOB, as an included file is.
    pub is_fragment: bool,
}

/// A token, or a statement that stays as it is written.
pub struct Piece {
    pub range: Range<usize>,
    pub before: Break,
    /// Whether it follows the piece before with no blank, when they share a line.
    pub tight: bool,
    /// Its column, when it starts a line.
    pub indent: usize,
    pub capitals: bool,
    spans_lines: bool,
}

/// When a piece starts a new line.
#[derive(Clone, PartialEq)]
pub enum Break {
    Never,
    /// If the text up to the next break does not fit.
    AtNeed,
    /// If these pieces do not all fit on one line.
    Unless(Range<usize>),
    Always,
    /// Always, and after an empty line.
    Paragraph,
}

impl Layout {
    pub fn of(text: &str, written: &Written) -> Self {
        let piece = |range: &Range<usize>| Piece {
            tight: matches!(&text[range.clone()], "," | ";" | ")" | "]"),
            range: range.clone(),
            before: Break::Never,
            indent: 0,
            capitals: false,
            spans_lines: spans_lines(&text[range.clone()]),
        };
        let pieces = written.lexemes.iter().map(|lexeme| piece(&lexeme.range)).collect();
        let mut layout = Self { pieces, is_fragment: true };
        let mut depth = 0_usize;
        let mut previous = None;
        for statement in &written.statements {
            let first = &written.lexemes[statement.start];
            if &text[first.range.clone()] == ";" {
                continue;
            }
            let tree = written.tree(statement.clone());
            let is_directive = first.kind == TokenKind::Variable;
            // An INCLUDE is spaced as a SET is, and what is not understood as an APPLY is.
            let unparsed = if is_directive { Rule::set } else { Rule::apply };
            let rule = tree.as_ref().map_or(unparsed, |tree| tree.rule);
            let closes_nothing = rule == Rule::block_end && depth == 0;
            layout.is_fragment &=
                (tree.is_some() || is_directive) && rule != Rule::job_head && !closes_nothing;
            depth = depth.saturating_sub(usize::from(rule == Rule::block_end));
            match &tree {
                Some(tree) => layout.node(tree, depth * INDENT),
                None => layout.keep(statement.clone(), depth * INDENT),
            }
            layout.pieces[statement.start].before = between(previous.replace(rule), rule);
            let last = &written.lexemes[statement.end - 1];
            depth += usize::from(&text[last.range.clone()] == "(");
        }
        layout.is_fragment &= depth == 0;
        layout
    }

    /// Makes the statement one piece; those that it absorbs are left empty.
    fn keep(&mut self, statement: Range<usize>, indent: usize) {
        let end = self.pieces[statement.end - 1].range.end;
        if let Some((first, rest)) = self.pieces[statement].split_first_mut() {
            (first.range.end, first.indent) = (end, indent);
            rest.iter_mut().for_each(|piece| (piece.range, piece.tight) = (end..end, true));
        }
    }

    fn node(&mut self, node: &Node, indent: usize) {
        if node.children.is_empty() {
            for piece in &mut self.pieces[node.lexemes.clone()] {
                piece.indent = indent;
                piece.capitals |= is_keyword(node.rule);
            }
        }
        let mut previous: Option<&Node> = None;
        let mut in_list = false;
        for child in &node.children {
            in_list &= child.rule != Rule::rparen;
            let place = Place { node, child, previous: previous.map(|it| it.rule), in_list };
            let (before, deeper) = place.line();
            self.node(child, indent + deeper);
            if (node.rule, child.rule) == (Rule::operator, Rule::attributes) {
                self.spread(child);
            }
            let before = match before {
                Break::Unless(group) if place.is_dml() && self.hugs(&group) => Break::AtNeed,
                other => other,
            };
            let piece = &mut self.pieces[child.lexemes.start];
            piece.capitals |= place.is_type_word();
            if previous.is_some() {
                piece.tight |= place.is_tight();
                piece.before = before;
            }
            in_list |= child.rule == Rule::lparen;
            previous = Some(child);
        }
    }

    /// One statement whose string has lines of its own starts on its keyword's line, where its
    /// author most likely aligned them.
    fn hugs(&self, group: &Range<usize>) -> bool {
        let pieces = &self.pieces[group.start + 1..group.end];
        pieces.iter().any(|piece| piece.spans_lines)
            && pieces.iter().all(|piece| piece.before != Break::Always)
    }

    /// Takes the breaks of a list even if it would fit on one line.
    fn spread(&mut self, list: &Node) {
        let own = Break::Unless(list.lexemes.clone());
        let pieces = self.pieces[list.lexemes.clone()].iter_mut();
        pieces.filter(|piece| piece.before == own).for_each(|piece| piece.before = Break::Always);
    }
}

pub fn spans_lines(text: &str) -> bool {
    text.contains(['\n', '\r'])
}

fn between(previous: Option<Rule>, next: Rule) -> Break {
    match (previous, next) {
        (None, _) => Break::Never,
        (Some(Rule::character_set | Rule::job_head | Rule::step_head), _)
        | (_, Rule::block_end)
        | (Some(Rule::set), Rule::set) => Break::Always,
        _ => Break::Paragraph,
    }
}

fn is_keyword(rule: Rule) -> bool {
    matches!(rule, Rule::type_name | Rule::magnitude | Rule::dollar_insert)
        || rule.spelling().is_some()
}

/// One child of a node.
struct Place<'a> {
    node: &'a Node,
    child: &'a Node,
    previous: Option<Rule>,
    /// Whether it stands between the node's own parentheses.
    in_list: bool,
}

impl Place<'_> {
    /// The break before the child, and how much deeper than the node it is indented.
    fn line(&self) -> (Break, usize) {
        let whole = || Break::Unless(self.node.lexemes.clone());
        let after = |rule| self.previous == Some(rule);
        let if_after = |rule, line| if after(rule) { line } else { Break::Never };
        match (self.node.rule, self.child.rule) {
            (_, Rule::comma | Rule::semicolon) => (Break::Never, 0),
            (_, Rule::description | Rule::adjust_unicode) => (Break::Always, 0),
            (Rule::job_head | Rule::step_head | Rule::schema, Rule::lparen)
            | (Rule::schema, Rule::from_table | Rule::from_query)
                if !after(Rule::name) =>
            {
                (Break::Always, 0)
            }
            (Rule::schema, Rule::column) => (Break::Always, INDENT),
            (Rule::schema, Rule::rparen) => (Break::Always, 0),
            (
                Rule::operator,
                Rule::kw_type | Rule::schema_use | Rule::legacy | Rule::attributes,
            ) => (Break::Always, 0),
            (Rule::attributes, Rule::attribute) => (whole(), INDENT),
            (Rule::attributes, Rule::rparen) if !after(Rule::lparen) => (whole(), 0),
            (Rule::plain_type, Rule::kw_formatin) => (whole(), INDENT),
            (Rule::value | Rule::assignment, Rule::scalar | Rule::loose_text)
                if self.is_array() =>
            {
                (whole(), INDENT)
            }
            (Rule::value | Rule::assignment, Rule::rbracket) => (whole(), 0),
            (Rule::text | Rule::loose_text | Rule::joined, Rule::concatenate)
            | (Rule::sum, Rule::plus | Rule::minus) => (Break::AtNeed, INDENT),

            (Rule::apply, Rule::kw_apply | Rule::select | Rule::kw_union) => (Break::Always, 0),
            (Rule::apply, Rule::clause) => (self.before_clause(), 0),
            (Rule::clause, Rule::groups | Rule::dml_case) => (Break::Never, INDENT),
            (Rule::clause, Rule::kw_to) => (Break::Always, 0),
            (Rule::clause, Rule::reference) => (if_after(Rule::comma, Break::AtNeed), 0),
            (Rule::groups, Rule::group) => (Break::Always, 0),
            (Rule::group, Rule::text | Rule::generated_insert) if self.in_list => {
                (if_after(Rule::comma, Break::Always), 1)
            }
            (
                Rule::group,
                Rule::mark
                | Rule::insert_missing
                | Rule::serialize
                | Rule::use_list
                | Rule::array_support,
            ) => (Break::Always, 0),
            (Rule::dml_case, Rule::kw_when | Rule::kw_else) => (Break::Always, INDENT),
            (Rule::dml_case, Rule::expression) => (Break::Never, 2 * INDENT),
            (Rule::dml_case, Rule::groups) => (Break::Unless(self.with_previous()), 2 * INDENT),
            (Rule::dml_case, Rule::kw_end) => (Break::Always, 0),
            (Rule::serialize | Rule::use_list, Rule::name)
            | (Rule::in_list, Rule::joined)
            | (Rule::arguments, Rule::expression) => (if_after(Rule::comma, Break::AtNeed), INDENT),

            (Rule::select, Rule::item) => (Break::Unless(self.select_list()), INDENT),
            (Rule::select, Rule::kw_from) if !after(Rule::star) => (whole(), 0),
            (Rule::select, Rule::via | Rule::condition) => (Break::Always, 0),
            (Rule::expression, Rule::kw_or) | (Rule::conjunction, Rule::kw_and) => {
                (whole(), INDENT)
            }
            (Rule::case, Rule::when | Rule::kw_else) => (whole(), INDENT),
            (Rule::case, Rule::expression) => (Break::Never, INDENT),
            (Rule::case, Rule::kw_end) => (whole(), 0),
            (Rule::operand, Rule::expression) => (Break::Never, INDENT),
            _ => (Break::Never, 0),
        }
    }

    /// `APPLY TO OPERATOR` stays together, and so does APPLY with one short statement.
    fn before_clause(&self) -> Break {
        match self.child.children.first() {
            _ if self.previous == Some(Rule::comma) => Break::Always,
            Some(dml) if dml.rule != Rule::kw_to => {
                Break::Unless(dml.lexemes.start - 1..dml.lexemes.end)
            }
            _ => Break::Never,
        }
    }

    fn with_previous(&self) -> Range<usize> {
        self.child.lexemes.start - 1..self.child.lexemes.end
    }

    fn select_list(&self) -> Range<usize> {
        let from = self.node.children.iter().rfind(|it| it.rule == Rule::kw_from);
        self.node.lexemes.start..from.unwrap_or(self.child).lexemes.start
    }

    fn is_dml(&self) -> bool {
        matches!(self.child.rule, Rule::clause | Rule::groups)
    }

    fn is_array(&self) -> bool {
        self.node.children.last().is_some_and(|last| last.rule == Rule::rbracket)
    }

    fn is_type_word(&self) -> bool {
        self.child.rule == Rule::word
            && matches!(self.node.rule, Rule::operator_type | Rule::interval_type)
    }

    fn is_tight(&self) -> bool {
        match (self.node.rule, self.previous, self.child.rule) {
            (_, Some(Rule::lparen | Rule::lbracket), _) | (Rule::set_name, ..) => true,
            (_, _, Rule::size | Rule::instances | Rule::arguments) => true,
            (Rule::size, ..) => true,
            (
                Rule::reference | Rule::operator | Rule::period_type | Rule::cast,
                _,
                Rule::lparen,
            ) => true,
            // Two minus signs that touch would start a comment.
            (_, _, Rule::minus) => false,
            (Rule::factor | Rule::scalar | Rule::loose_text, Some(Rule::plus | Rule::minus), _) => {
                true
            }
            _ => false,
        }
    }
}
