//! An nginx `log_format`: the bare string, or the directive as it stands in `nginx.conf`.

use std::str::FromStr;
use std::sync::LazyLock;

use regex::Regex;

static VARIABLE: LazyLock<Regex> = LazyLock::new(|| Regex::new(r"\$(?:\{(\w+)\}|(\w+))").expect("it is valid"));
/// A comment, a quoted string or a bare word of nginx's configuration, or the end of a directive.
static TOKEN: LazyLock<Regex> =
    LazyLock::new(|| Regex::new(r#"(?s)#[^\n]*|'(?:\\.|[^'\\])*'|"(?:\\.|[^"\\])*"|;|[^\s;]+"#).expect("it is valid"));

#[derive(Debug)]
pub(crate) struct LogFormat {
    /// The text before the first variable.
    pub(super) start: String,
    /// Each variable, and the text between it and the next.
    pub(super) variables: Vec<(String, String)>,
    pub(super) is_escaped: bool,
}

impl LogFormat {
    pub fn has(&self, variable: &str) -> bool {
        self.variables.iter().any(|(name, _)| name.eq_ignore_ascii_case(&variable.replace('-', "_")))
    }
}

impl FromStr for LogFormat {
    type Err = &'static str;

    fn from_str(text: &str) -> Result<Self, Self::Err> {
        let is_directive = ["log_format", "escape=", "'", "#"].iter().any(|start| text.trim_start().starts_with(start));
        let (line, is_escaped) = if is_directive { directive(text)? } else { (text.into(), true) };
        let line = line.trim();
        if line.contains('\n') {
            return Err("a `log_format` describes one line; paste the whole directive, with its quotes");
        }
        let names = VARIABLE.captures_iter(line).map(|found| found.extract::<1>().1[0].to_ascii_lowercase());
        let mut between = VARIABLE.split(line).map(String::from);
        let start = between.next().unwrap_or_default();
        let variables = Vec::from_iter(names.zip(between));
        if variables.is_empty() {
            return Err("a `log_format` needs variables, such as `$status`");
        }
        Ok(Self { start, variables, is_escaped })
    }
}

/// The directive's strings joined, and whether nginx escapes the values.
fn directive(text: &str) -> Result<(String, bool), &'static str> {
    let tokens = TOKEN.find_iter(text).map(|token| token.as_str()).filter(|token| !token.starts_with('#'));
    let mut tokens = tokens.take_while(|token| *token != ";").peekable();
    if tokens.next_if_eq(&"log_format").is_some() {
        tokens.next();
    }
    let is_escaped = tokens.next_if(|token| token.starts_with("escape=")) != Some("escape=none");
    let strings = tokens.map(|token| match token.chars().next() {
        Some(quote @ ('\'' | '"')) => token[1..].strip_suffix(quote).map(unescaped).ok_or("a quote is not closed"),
        _ => Ok(unescaped(token)),
    });
    Ok((strings.collect::<Result<_, _>>()?, is_escaped))
}

fn unescaped(string: &str) -> String {
    let parts = string.split(r"\\").map(|part| part.replace(r"\t", "\t").replace(r#"\""#, "\"").replace(r"\'", "'"));
    Vec::from_iter(parts).join(r"\")
}
