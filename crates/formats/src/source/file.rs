//! Reads a source from TOML, naming the line of every mistake.

use std::collections::BTreeMap;
use std::str::FromStr;
use std::sync::Arc;

use chrono_tz::Tz;
use headroom_model::origin::{Coverage, Identity, Origin, SourceId};
use serde::Deserialize;
use toml::Spanned;

use super::one_or_many::OneOrMany;
use super::{PRESETS, Source};
use crate::decoders::{Decoder, Heading, LogFormat, Template};
use crate::mapping::{
    AnyOf, Clock, ConditionTable, Field, Mapping, Marks, Refusal, Selector, SelectorTable, time_format,
};
use crate::tally::Ignored;

const DECODERS: [&str; 4] = ["json", "line", "csv", "otlp"];

#[derive(Debug, thiserror::Error)]
#[error("line {line}: {message}")]
pub struct SourceError {
    pub line: usize,
    pub message: String,
}

/// A mistake, and the byte of the file where it is.
struct Mistake(usize, String);

type Checked<T> = Result<T, Mistake>;
type Text = Spanned<String>;

#[derive(Deserialize)]
#[serde(deny_unknown_fields)]
struct SourceFile {
    name: Text,
    format: Text,
    log_format: Option<Spanned<OneOrMany<String>>>,
    heading: Option<Text>,
    identity: Option<Identity>,
    coverage: Option<Coverage>,
    time_zone: Option<Text>,
    time_format: Option<Text>,
    time_marks: Option<Marks>,
    refused_status: Option<Spanned<u16>>,
    refused_when: Option<Vec<ConditionTable>>,
    refused_unless: Option<Vec<ConditionTable>>,
    unanswered_when: Option<Vec<ConditionTable>>,
    hosts: Option<Spanned<OneOrMany<String>>>,
    strict: Option<bool>,
    key_table: Option<String>,
    #[serde(default)]
    fields: BTreeMap<Field, Spanned<OneOrMany<SelectorTable>>>,
    #[serde(default)]
    ignore: BTreeMap<Ignored, Vec<ConditionTable>>,
}

impl FromStr for Source {
    type Err = SourceError;

    fn from_str(text: &str) -> Result<Self, SourceError> {
        SourceFile::read(text).and_then(|file| file.check(text)).map_err(|Mistake(byte, message)| {
            let newlines = text.bytes().take(byte).filter(|&byte| byte == b'\n');
            SourceError { line: 1 + newlines.count(), message }
        })
    }
}

impl SourceFile {
    fn read(text: &str) -> Checked<Self> {
        toml::from_str(text).map_err(|error| Mistake(error.span().map_or(0, |span| span.start), error.message().into()))
    }

    /// Fills in what `text` leaves to its preset, so that `format` names a decoder.
    fn with_presets(mut self, text: &str) -> Checked<Self> {
        // The `csv` and `otlp` presets start from the decoders of the same names.
        let preset = PRESETS.iter().find(|(name, preset)| name == self.format.get_ref() && *preset != text);
        let Some((_, preset)) = preset else {
            if DECODERS.contains(&self.format.get_ref().as_str()) {
                return Ok(self);
            }
            let presets = Vec::from_iter(Source::preset_names()).join(", ");
            return Err(mistake(
                &self.format,
                format!("`{}` is not `json`, `line` or a preset ({presets})", self.format),
            ));
        };
        let mut base = Self::read(preset)?.with_presets(preset)?;
        macro_rules! inherit {
            ($($key:ident)*) => { $(self.$key = self.$key.or(base.$key);)* };
        }
        inherit!(log_format identity coverage time_zone time_format time_marks refused_status refused_when refused_unless unanswered_when);
        base.fields.append(&mut self.fields);
        base.ignore.append(&mut self.ignore);
        *self.format.get_mut() = base.format.into_inner();
        Ok(Self { fields: base.fields, ignore: base.ignore, ..self })
    }

    fn check(self, text: &str) -> Checked<Source> {
        let (format, own_fields) = (self.format.get_ref().clone(), Vec::from_iter(self.fields.keys().copied()));
        let file = self.with_presets(text)?;
        let log_formats = file.log_formats()?;
        file.check_fields(&own_fields, &log_formats)?;
        let mapping = file.mapping()?;
        Ok(Source {
            name: name(&file.name)?,
            format,
            text: text.into(),
            decoder: Arc::new(file.decoder(&log_formats, &mapping)?),
            mapping: Arc::new(mapping),
            key_table_file: file.key_table,
            key_table: Arc::default(),
        })
    }

    fn log_formats(&self) -> Checked<Vec<LogFormat>> {
        let Some(texts) = &self.log_format else { return Ok(Vec::new()) };
        texts.get_ref().0.iter().map(|text| text.parse().map_err(|problem| mistake(texts, problem))).collect()
    }

    /// A mapping that can never find its value would otherwise show only as missing data.
    fn check_fields(&self, own_fields: &[Field], log_formats: &[LogFormat]) -> Checked<()> {
        let is_logged = |selector: &SelectorTable| {
            log_formats.is_empty()
                || self.format.get_ref() == "otlp"
                || log_formats.iter().any(|line| line.has(&selector.from))
        };
        for (field, selectors) in self.fields.iter().filter(|(field, _)| own_fields.contains(field)) {
            let all = &selectors.get_ref().0;
            all.iter()
                .try_for_each(|selector| selector.check(*field))
                .map_err(|problem| mistake(selectors, problem))?;
            if let Some(first) = all.first().filter(|_| !all.iter().any(is_logged)) {
                let problem = format!("`log_format` has no `${}`; give your own, or `[]` for JSON lines", first.from);
                return Err(mistake(selectors, problem));
            }
        }
        for field in Field::REQUIRED {
            if !self.fields.get(&field).is_some_and(|selectors| selectors.get_ref().0.iter().any(is_logged)) {
                let problem = format!("nothing gives `{}`; say where it is under `[fields]`", field.name());
                return Err(mistake(&self.format, problem));
            }
        }
        Ok(())
    }

    fn mapping(&self) -> Checked<Mapping> {
        if let Some(status) = self.refused_status.as_ref().filter(|status| !(400..600).contains(status.get_ref())) {
            return Err(mistake(status, "a refusal has a status from 400 to 599"));
        }
        let mut mapping = Mapping {
            is_strict: self.strict.unwrap_or(false),
            hosts: self.hosts()?,
            declared_coverage: self.coverage,
            clock: self.clock()?,
            origin: Origin {
                source: SourceId::of(self.name.get_ref()),
                identity: self.identity.unwrap_or_default(),
                coverage: self.coverage.unwrap_or_default(),
            },
            ..Mapping::default()
        };
        for (&field, selectors) in &self.fields {
            let selectors = selectors.get_ref().0.iter().cloned();
            mapping.fields[field as usize] =
                selectors.map(|table| Selector::new(field, table, &mut mapping.names)).collect();
        }
        for (&why, tables) in &self.ignore {
            mapping.ignore.push((why, AnyOf::new(tables, &mut mapping.names)));
        }
        let mut any_of =
            |tables: &Option<Vec<_>>| AnyOf::new(tables.as_deref().unwrap_or_default(), &mut mapping.names);
        mapping.unanswered_when = any_of(&self.unanswered_when);
        mapping.refusal = Refusal {
            status: self.refused_status.as_ref().map(|status| *status.get_ref()),
            when: any_of(&self.refused_when),
            unless: any_of(&self.refused_unless),
        };
        Ok(mapping)
    }

    fn hosts(&self) -> Checked<Vec<String>> {
        let Some(hosts) = &self.hosts else { return Ok(Vec::new()) };
        let check = |host: &String| {
            let name = host.strip_prefix("*.").unwrap_or(host);
            if name.is_empty() || name.contains(['/', ':', '*', ' ', ',']) {
                return Err(mistake(hosts, format!("`{host}` is not a host such as api.example.com or *.example.com")));
            }
            Ok(host.to_ascii_lowercase())
        };
        hosts.get_ref().0.iter().map(check).collect()
    }

    fn clock(&self) -> Checked<Clock> {
        let zone = |text: &Text| {
            let problem = |_| mistake(text, format!("`{text}` is not a time zone such as UTC or America/Sao_Paulo"));
            Tz::from_str_insensitive(text.get_ref()).map_err(problem)
        };
        let format = |text: &Text| {
            let problem = || mistake(text, format!("`{text}` is not a format such as %d/%m/%Y %H:%M:%S"));
            time_format(text.get_ref()).filter(|_| text.get_ref().contains('%')).ok_or_else(problem)
        };
        Ok(Clock {
            zone: self.time_zone.as_ref().map(zone).transpose()?,
            format: self.time_format.as_ref().map(format).transpose()?,
            marks: self.time_marks.unwrap_or_default(),
        })
    }

    fn decoder(&self, log_formats: &[LogFormat], mapping: &Mapping) -> Checked<Decoder> {
        let templates = Vec::from_iter(log_formats.iter().map(|line| Template::new(line, &mapping.names)));
        match (self.format.get_ref().as_str(), &self.heading, &self.log_format) {
            ("csv", _, Some(log_format)) => Err(mistake(log_format, "CSV has a `heading`, not a `log_format`")),
            ("csv", heading, _) => {
                let read = |text: &Text| Heading::of(text.get_ref(), mapping).map_err(|reason| mistake(text, reason));
                Ok(Decoder::Csv(heading.as_ref().map(read).transpose()?))
            }
            (_, Some(heading), _) => Err(mistake(heading, "only CSV has a `heading`")),
            ("line", ..) if templates.is_empty() => Err(mistake(&self.format, "`line` needs a `log_format`")),
            ("otlp", ..) => Ok(Decoder::Otlp(templates)),
            _ => Ok(Decoder::Lines(templates)),
        }
    }
}

fn name(text: &Text) -> Checked<String> {
    let is_plain = |name: &&String| {
        (1..=64).contains(&name.len())
            && name.bytes().all(|byte| byte.is_ascii_alphanumeric() || b"-_.".contains(&byte))
    };
    let name = Some(text.get_ref()).filter(is_plain).filter(|name| !name.starts_with(['-', '_', '.']));
    name.cloned()
        .ok_or_else(|| mistake(text, format!("`{text}` is not a name: use up to 64 letters, digits, `-`, `_` or `.`")))
}

fn mistake<T>(at: &Spanned<T>, message: impl ToString) -> Mistake {
    Mistake(at.span().start, message.to_string())
}
