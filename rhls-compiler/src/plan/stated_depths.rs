//! Gives streams the depths that the options state.

use crate::base::Diagnostic;
use crate::ir::{Channel, Graph};
use crate::spec::Options;
use crate::spec::directive::did_you_mean;

/// Gives a warning for each name that is no stream of the kernel's own.
pub(crate) fn impose(graph: &mut Graph, options: &Options) -> Result<Vec<Diagnostic>, Diagnostic> {
    let mut warnings = Vec::new();
    for (name, &depth) in &options.depths {
        if depth > Channel::MOST_SLOTS {
            let error = Diagnostic::error(format!("the depth of `{name}` is more than {}", Channel::MOST_SLOTS));
            return Err(error.help("state a smaller one under `depths` in rhls.toml"));
        }
        let channels = &mut graph.tables.channels;
        let mut is_known = false;
        for channel in channels.values_mut().filter(|channel| channel.is_own() && channel.name == *name) {
            channel.slots = channel.slots.max(depth);
            is_known = true;
        }
        if !is_known {
            let known = channels.values().filter(|channel| channel.is_own()).map(|channel| channel.name.as_str());
            let warning = Diagnostic::warning(format!(
                "rhls.toml states a depth for `{name}`, but the kernel has no such stream"
            ));
            warnings.push(warning.help(did_you_mean(name, known)));
        }
    }
    Ok(warnings)
}
