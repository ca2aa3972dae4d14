//! JSONPath, over the text of a document, so that keys keep their order and numbers their digits.

use std::cmp::Ordering;

use crate::value::Fault;

/// Teradata's limit on the nesting of a document.
const MAX_DEPTH: usize = 512;
/// Of one step of a path. Each `..` can multiply them.
const MAX_MATCHES: usize = 1 << 22;

/// The text of one valid JSON value.
#[derive(Clone, Copy)]
pub(super) struct Entity<'a>(&'a str);

/// The characters outside quotes, each with its place and the number of brackets around it.
fn structure(text: &str) -> impl Iterator<Item = (usize, char, usize)> {
    let (mut quote, mut is_escaped, mut depth) = (None, false, 0_usize);
    text.char_indices().filter_map(move |(place, character)| {
        match (quote, character) {
            _ if is_escaped => is_escaped = false,
            (Some(_), '\\') => is_escaped = true,
            (Some(open), _) => quote = (open != character).then_some(open),
            (None, '"' | '\'') => quote = Some(character),
            (None, _) => {
                depth = depth.saturating_sub(matches!(character, ']' | '}').into());
                let around = depth;
                depth += usize::from(matches!(character, '[' | '{'));
                return Some((place, character, around));
            }
        }
        None
    })
}

/// `text`, cut at each `separator` that is outside quotes and brackets.
fn divided(text: &str, separator: char) -> Vec<&str> {
    let cuts = structure(text).filter(|it| (it.1, it.2) == (separator, 0)).map(|it| it.0);
    let mut start = 0;
    cuts.chain([text.len()])
        .map(|end| text[std::mem::replace(&mut start, end + 1)..end].trim())
        .collect()
}

impl<'a> Entity<'a> {
    pub fn parse(text: &'a str) -> Result<Self, Fault> {
        let is_valid = serde_json::from_str::<serde::de::IgnoredAny>(text).is_ok()
            && structure(text).all(|(.., depth)| depth <= MAX_DEPTH);
        is_valid.then(|| Self(text.trim())).ok_or(Fault::BadJson)
    }

    /// The values of an object with their keys, or those of an array.
    pub fn members(self) -> Vec<(Option<String>, Self)> {
        let inside = self.0.strip_prefix(['{', '[']).and_then(|rest| rest.strip_suffix(['}', ']']));
        let inside = inside.filter(|inside| !inside.trim().is_empty());
        let member = |text| match divided(text, ':')[..] {
            [key, value] => (Self(key).value(), Self(value)),
            _ => (None, Self(text)),
        };
        inside.into_iter().flat_map(|inside| divided(inside, ',')).map(member).collect()
    }

    /// A string without its quotes, anything else as JSON, and `None` for null.
    pub fn value(self) -> Option<String> {
        serde_json::from_str(self.0).unwrap_or_else(|_| Some(self.compact()))
    }

    pub fn compact(self) -> String {
        let (mut compact, mut start) = (String::new(), 0);
        for (place, ..) in structure(self.0).filter(|it| it.1.is_ascii_whitespace()) {
            compact += &self.0[std::mem::replace(&mut start, place + 1)..place];
        }
        compact + &self.0[start..]
    }

    pub fn size(self) -> usize {
        self.0.len()
    }

    fn with_descendants(self, all: &mut Vec<Self>) {
        all.push(self);
        self.members().into_iter().for_each(|(_, member)| member.with_descendants(all));
    }
}

/// What `path` finds, in the order of the document.
pub(super) fn select<'a>(document: Entity<'a>, path: &str) -> Result<Vec<Entity<'a>>, Fault> {
    follow(document, path.trim().strip_prefix('$').ok_or(Fault::BadArgument)?, true)
}

fn follow<'a>(
    start: Entity<'a>,
    mut path: &str,
    may_filter: bool,
) -> Result<Vec<Entity<'a>>, Fault> {
    let mut found = vec![start];
    while !path.is_empty() {
        let descends = path.starts_with("..");
        let step = path.strip_prefix("..").or(path.strip_prefix('.')).unwrap_or(path);
        let selectors = if step.starts_with('[') {
            let end =
                structure(step).find(|it| (it.1, it.2) == (']', 0)).ok_or(Fault::BadArgument)?.0;
            path = &step[end + 1..];
            divided(&step[1..end], ',')
                .into_iter()
                .map(|it| Selector::bracketed(it, may_filter))
                .collect::<Option<_>>()
        } else {
            let end =
                structure(step).find(|it| matches!(it.1, '.' | '[')).map_or(step.len(), |it| it.0);
            let is_named = end > 0 && step.len() < path.len();
            path = &step[end..];
            is_named.then(|| vec![Selector::named(&step[..end])])
        };
        let selectors: Vec<_> = selectors.ok_or(Fault::BadArgument)?;
        for entity in std::mem::take(&mut found) {
            let mut holders = Vec::new();
            if descends {
                entity.with_descendants(&mut holders)
            } else {
                holders.push(entity)
            }
            for members in holders.into_iter().map(Entity::members) {
                selectors.iter().try_for_each(|selector| selector.pick(&members, &mut found))?;
            }
            if found.len() > MAX_MATCHES {
                return Err(Fault::TooLong);
            }
        }
    }
    Ok(found)
}

enum Selector<'p> {
    All,
    Name(&'p str),
    /// From, before and by. A negative place counts from the end.
    Slice(i64, i64, usize),
    /// What follows the `@` of a condition.
    Filter(&'p str),
}

impl<'p> Selector<'p> {
    fn named(text: &'p str) -> Self {
        if text == "*" { Self::All } else { Self::Name(text.trim_matches(['"', '\''])) }
    }

    fn bracketed(text: &'p str, may_filter: bool) -> Option<Self> {
        let at = |place: i64| {
            Self::Slice(place, if place == -1 { i64::MAX } else { place.saturating_add(1) }, 1)
        };
        if let Some(condition) = text.strip_prefix("?(") {
            let condition = condition.strip_suffix(')')?.trim().strip_prefix('@')?;
            return may_filter.then_some(Self::Filter(condition));
        }
        if let Some(script) = text.strip_prefix('(') {
            let script = script.replace(' ', "").to_ascii_lowercase();
            return script
                .strip_prefix("@.length")?
                .strip_suffix(')')?
                .parse()
                .ok()
                .filter(|it| *it < 0)
                .map(at);
        }
        let number =
            |text: &str, usual: i64| if text.is_empty() { Some(usual) } else { text.parse().ok() };
        let slice = |from, before, by| {
            let by = usize::try_from(number(by, 1)?).ok().filter(|by| *by > 0)?;
            Some(Self::Slice(number(from, 0)?, number(before, i64::MAX)?, by))
        };
        match divided(text, ':')[..] {
            [one] => Some(one.parse().map_or(Self::named(one), at)),
            [from, before] => slice(from, before, ""),
            [from, before, by] => slice(from, before, by),
            _ => None,
        }
    }

    fn pick<'a>(
        &self,
        members: &[(Option<String>, Entity<'a>)],
        found: &mut Vec<Entity<'a>>,
    ) -> Result<(), Fault> {
        let count = members.len() as i64;
        let from_start =
            |place: i64| if place < 0 { count.saturating_add(place).max(0) } else { place };
        for ((key, value), place) in members.iter().zip(0..) {
            let is_picked = match *self {
                Self::All => true,
                Self::Name(name) => key.as_deref() == Some(name),
                Self::Slice(from, before, by) => {
                    key.is_none()
                        && (from_start(from)..from_start(before)).contains(&place)
                        && ((place - from_start(from)) as usize).is_multiple_of(by)
                }
                Self::Filter(condition) => holds(*value, condition)?,
            };
            found.extend(is_picked.then_some(*value));
        }
        Ok(())
    }
}

/// `.price < 10`, `.name == "a"`, or only a path, which must find something.
fn holds(entity: Entity<'_>, condition: &str) -> Result<bool, Fault> {
    const SIGNS: [char; 5] = ['<', '>', '=', '!', '~'];
    if structure(condition).any(|it| matches!(it.1, '&' | '|')) {
        return Err(Fault::BadArgument);
    }
    let sign = structure(condition).find(|it| SIGNS.contains(&it.1));
    let (path, test) = condition.split_at(sign.map_or(condition.len(), |it| it.0));
    let found = follow(entity, path.trim(), false)?;
    if test.is_empty() {
        return Ok(!found.is_empty());
    }
    let (sign, wanted) = test.split_at(test.len() - test.trim_start_matches(SIGNS).len());
    let Some(own) = found.first() else { return Ok(false) };
    let (own, wanted) = (own.value().unwrap_or_else(|| "null".to_owned()), wanted.trim());
    let text = wanted.trim_matches(['"', '\'']);
    let order = match wanted.parse::<f64>() {
        Ok(number) => own.parse::<f64>().ok().and_then(|own| own.partial_cmp(&number)),
        Err(_) => Some(own.as_str().cmp(text)),
    };
    let test = match sign {
        "=~" => {
            return super::patterns::compiled(text, "", false)?
                .is_match(&own)
                .map_err(|_| Fault::BadPattern);
        }
        "==" | "=" => Ordering::is_eq,
        "!=" => Ordering::is_ne,
        "<" => Ordering::is_lt,
        "<=" => Ordering::is_le,
        ">" => Ordering::is_gt,
        ">=" => Ordering::is_ge,
        _ => return Err(Fault::BadArgument),
    };
    Ok(order.is_some_and(test))
}
