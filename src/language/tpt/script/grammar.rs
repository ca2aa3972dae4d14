//! The generated parser, and its rules in the user's words.

#[derive(pest_derive::Parser)]
#[grammar = "../grammar/tokens.pest"]
#[grammar = "../grammar/script.pest"]
pub struct Grammar;

impl Rule {
    /// What to call the rule when it was expected. Keywords and plain signs need no entry.
    pub fn describe(self) -> Option<&'static str> {
        Some(match self {
            Rule::name | Rule::word | Rule::set_name => "a name",
            Rule::text | Rule::text_part | Rule::string | Rule::from_table => "a quoted string",
            Rule::integer | Rule::number => "a number",
            Rule::value | Rule::scalar | Rule::loose_text => "a quoted string or a number",
            Rule::assignment => "`name = value`",
            Rule::column => "a column",
            Rule::data_type | Rule::plain_type | Rule::type_name => "a type such as VARCHAR(10)",
            Rule::operator_type => "an operator type such as LOAD",
            Rule::attribute => "an attribute",
            Rule::attributes => "ATTRIBUTES",
            Rule::schema_use => "SCHEMA",
            Rule::from_query => "FROM",
            Rule::clause => "an SQL string or TO OPERATOR",
            Rule::groups | Rule::group => "an SQL string",
            Rule::mark => "MARK, IGNORE",
            Rule::reference => "an operator's name",
            Rule::item => "a column or a value",
            Rule::expression | Rule::conjunction | Rule::predicate | Rule::joined => "a value",
            Rule::sum | Rule::product | Rule::factor | Rule::operand => "a value",
            Rule::comparison => "a comparison",
            Rule::lbracket => "`[`",
            Rule::rbracket => "`]`",
            Rule::concatenate => "`||`",
            _ => return None,
        })
    }

    /// The one way to write the rule, if it is a keyword or a sign that a script may lack.
    pub fn spelling(self) -> Option<String> {
        let sign = match self {
            Rule::concatenate => "||",
            Rule::comma => ",",
            Rule::semicolon => ";",
            Rule::lparen => "(",
            Rule::rparen => ")",
            Rule::rbracket => "]",
            Rule::equals => "=",
            _ => return format!("{self:?}").strip_prefix("kw_").map(str::to_uppercase),
        };
        Some(sign.into())
    }
}

/// Every keyword of the language, in capitals.
pub fn keywords() -> impl Iterator<Item = String> {
    let spellings = Rule::all_rules().iter().filter_map(|rule| rule.spelling());
    spellings.filter(|word| word.starts_with(char::is_alphabetic))
}
