//! Teradata's regular expressions are Perl's, in which some marks mean less than in Rust's.

/// `pattern`, with a backslash before each mark that only Rust would give a meaning, and none
/// before those to which only Rust's backslash would.
pub(super) fn from_perl(pattern: &str) -> String {
    let mut out = String::with_capacity(pattern.len());
    let mut rest = pattern;
    // Where the members of the open character class start in `out`.
    let mut class = None;
    while let Some(first) = rest.chars().next() {
        let mut taken = first.len_utf8();
        match (first, class) {
            ('\\', _) => taken = escape(rest, &mut out),
            ('[', None) => {
                taken += usize::from(rest.starts_with("[^"));
                out += &rest[..taken];
                class = Some(out.len());
            }
            ('[', Some(_)) if posix_class(rest).is_some() => {
                taken = posix_class(rest).unwrap_or(taken);
                out += &rest[..taken];
            }
            (']', Some(start)) if out.len() > start => {
                out.push(first);
                class = None;
            }
            ('[' | ']' | '&' | '~', Some(_)) => out.extend(['\\', first]),
            ('-', Some(_)) if is_plain_dash(&out, rest) => out += r"\-",
            _ => out.push(first),
        }
        rest = &rest[taken..];
    }
    out
}

/// Writes the escape with which `text` starts, and tells its length.
fn escape(text: &str, out: &mut String) -> usize {
    match text[1..].chars().next() {
        Some('Q') => {
            let quoted = text[2..].split(r"\E").next().unwrap_or_default();
            *out += &regex::escape(quoted);
            (quoted.len() + 4).min(text.len())
        }
        Some('0') => {
            let digits = text[1..].bytes().take(3).take_while(|byte| matches!(byte, b'0'..=b'7'));
            let (code, count) =
                digits.fold((0, 0), |(code, count), digit| (code * 8 + (digit - b'0'), count + 1));
            *out += &format!(r"\x{code:02X}");
            1 + count
        }
        Some('h') => {
            *out += r"[\t\p{Zs}]";
            2
        }
        Some(next) => {
            out.extend((!matches!(next, '<' | '>')).then_some('\\'));
            out.push(next);
            1 + next.len_utf8()
        }
        None => {
            out.push('\\');
            1
        }
    }
}

/// The length of the `[:alpha:]` or the like with which `text` starts.
fn posix_class(text: &str) -> Option<usize> {
    let name = text.strip_prefix("[:")?;
    let length = name.bytes().take_while(|byte| byte.is_ascii_lowercase() || *byte == b'^').count();
    name[length..].starts_with(":]").then_some(length + 4)
}

/// In a class, a dash beside `\w` or the like makes no range, and two dashes no difference.
fn is_plain_dash(before: &str, rest: &str) -> bool {
    let is_beside = |set: &&str| before.ends_with(set) || rest[1..].starts_with(set);
    before.ends_with('-') || [r"\w", r"\d", r"\s", ":]"].iter().any(is_beside)
}
