//! The options that one directive is given, and which of them have been read.

use super::idle_option;
use crate::base::Diagnostic;

/// Vitis writes this for "the tool chooses".
const ANY_NUMBER: &str = "-1";

/// Options that are known to fit the grammar of their directive.
pub(super) struct Settings {
    directive: &'static str,
    pub(super) all: Vec<Setting>,
    refused: Vec<Diagnostic>,
}

pub(super) struct Setting {
    pub(super) key: &'static str,
    pub(super) value: String,
    is_read: bool,
}

impl Settings {
    pub(super) fn new(directive: &'static str) -> Self {
        Self { directive, all: Vec::new(), refused: Vec::new() }
    }

    pub(super) fn add(&mut self, key: &'static str, value: String) {
        self.all.push(Setting { key, value, is_read: false });
    }

    pub(super) fn has(&self, key: &str) -> bool {
        self.all.iter().any(|setting| setting.key == key)
    }

    pub(super) fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    /// The value as it is written.
    pub(super) fn name(&mut self, key: &str) -> Option<String> {
        let setting = self.all.iter_mut().find(|setting| setting.key == key)?;
        setting.is_read = true;
        Some(setting.value.clone())
    }

    pub(super) fn required(&mut self, key: &str) -> Result<String, String> {
        self.name(key).ok_or_else(|| format!("`{key}` is missing"))
    }

    /// The value in lower case.
    pub(super) fn word(&mut self, key: &str) -> Option<String> {
        self.name(key).map(|name| name.to_lowercase())
    }

    pub(super) fn flag(&mut self, key: &str) -> bool {
        self.name(key).as_deref() == Some("true")
    }

    pub(super) fn count(&mut self, key: &str) -> Result<Option<u32>, String> {
        let Some(text) = self.name(key).filter(|text| text != ANY_NUMBER) else { return Ok(None) };
        text.parse().map(Some).map_err(|_| format!("`{key}` must be a whole number up to {}, not `{text}`", u32::MAX))
    }

    pub(super) fn positive(&mut self, key: &str) -> Result<Option<u32>, String> {
        match self.count(key)? {
            Some(0) => Err(format!("`{key}` must be at least 1")),
            count => Ok(count),
        }
    }

    /// For these, Vitis also writes 0 for the default.
    pub(super) fn up_to(&mut self, key: &str, most: u32) -> Result<Option<u32>, String> {
        match self.count(key)? {
            Some(count) if count > most => Err(format!("`{key}` must be at most {most}")),
            count => Ok(count.filter(|count| *count > 0)),
        }
    }

    /// The option asks for what rhls does anyway.
    pub(super) fn accept(&mut self, key: &str) {
        self.name(key);
    }

    /// The option, which has been read, asks for what rhls does not build.
    pub(super) fn refuse(&mut self, key: &str, cause: &str) {
        self.refuse_with(key, cause, "remove it");
    }

    pub(super) fn refuse_with(&mut self, key: &str, cause: &str, remedy: &str) {
        self.refused.push(idle_option(self.directive, key, cause, remedy));
    }

    /// A warning for each option that has been refused, or that asks for something and has not been read.
    pub(super) fn into_warnings(mut self) -> Vec<Diagnostic> {
        for Setting { key, value, is_read } in std::mem::take(&mut self.all) {
            if !is_read && value != "false" && value != ANY_NUMBER {
                self.refuse(key, "the other options leave it nothing to say");
            }
        }
        self.refused
    }
}
