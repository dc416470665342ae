//! Gives each channel the name that its stream has in the source.

use indexmap::IndexMap;

use super::{Place, STREAM_WORDS, Streams};
use crate::ir::{Graph, Object, ObjectId};

/// The arrays that rhls adds for numbered channels go by the rest of their symbol.
pub(super) fn of_object(object: &Object) -> &str {
    object.name.trim_start_matches("__rhls_")
}

impl Streams {
    /// Such as `lanes[1][2]` or `links.left`.
    pub(super) fn name(&mut self, graph: &Graph, place: Place) -> String {
        let object = &graph.tables.objects[place.object];
        let variable = of_object(object);
        let stream_size = STREAM_WORDS * u64::from(graph.tables.pointer_width / 8);
        if object.size.is_some_and(|size| size <= stream_size) && object.strides.is_empty() {
            return variable.to_owned();
        }
        if let Some(member) = self.members(place.object).iter().find(|member| member.offset == place.offset) {
            return format!("{variable}{}", member.path);
        }
        match (place.offset, object.strides.last()) {
            (0, None) => variable.to_owned(),
            (offset, Some(stride)) if offset.is_multiple_of(*stride) => format!("{variable}[{}]", offset / stride),
            (offset, _) => format!("{variable}+{offset}"),
        }
    }

    /// Numbers the streams of Rust that have one name, as those of an array have, in the order in which they are made.
    pub(super) fn number_namesakes(&self, graph: &mut Graph) {
        let mut by_name = IndexMap::<String, Vec<ObjectId>>::new();
        for made in &self.made {
            by_name.entry(graph.tables.objects[made.object].name.clone()).or_default().push(made.object);
        }
        for (name, objects) in by_name.into_iter().filter(|(_, objects)| objects.len() > 1) {
            for (number, object) in objects.into_iter().enumerate() {
                if let Some(channel) = self.channels.get(&Place { object, offset: 0 }) {
                    graph.tables.channels[*channel].name = format!("{name}[{number}]");
                }
            }
        }
    }
}
