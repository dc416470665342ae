//! Builds the ports of stream arguments, under the names that Vitis gives to those of `ap_fifo`.

use super::channels::Users;
use super::{Generator, Net};
use crate::graph::{ChannelId, ChannelKind, ObjectId, Origin};
use crate::interface::{Direction, StreamPort};
use crate::logic::Value;
use crate::signature::Type;

impl Generator<'_> {
    pub(super) fn build_stream_port(&mut self, id: ChannelId, object: ObjectId, users: &Users) {
        let (graph, channel) = (self.graph, &self.graph.tables.channels[id]);
        let Origin::Outside { ty, .. } = &graph.tables.objects[object].origin else { unreachable!("an argument") };
        let (name, width) = (|suffix: &str| format!("{}_{suffix}", channel.name), ty.port_width() as u32);
        let (direction, data, is_possible, possible, strobe);
        if let ChannelKind::Input(_) = channel.kind {
            let (value, head, reads);
            (direction, (value, data)) = (Direction::Input, self.net.input(&name("dout"), width));
            (is_possible, possible) = self.net.input(&name("empty_n"), 1);
            (head, reads) = (self.head(id), self.any_commits(&users.pops));
            strobe = self.net.output(&name("read"), reads);
            let value = self.net.extend(matches!(ty, Type::Int { signed: true, .. }), value, channel.width);
            self.net.assign(head, value);
        } else {
            let (value, writes) = (self.steered(&users.fills, 1, width), self.any_commits(&users.fills));
            (direction, data) = (Direction::Output, self.net.output(&name("din"), value));
            (is_possible, possible) = self.net.input(&name("full_n"), 1);
            strobe = self.net.output(&name("write"), writes);
        }
        let is_blocked = self.net.not(is_possible);
        for &pop in &users.pops {
            let waits = self.hold_up(pop, is_blocked);
            self.note_wait(pop, waits, "empty");
            self.waits.for_input.push(waits);
        }
        for &push in &users.fills {
            let wants = self.happens(push);
            self.wait_while(self.task_of[graph[push].scope], wants, is_blocked);
        }
        users.tests.iter().for_each(|test| self.answer_test(*test, is_blocked));
        let tested = !users.tests.is_empty();
        self.channels.ports.insert(object, StreamPort { direction, data, possible, strobe, tested });
    }

    /// The answer must not change while the task waits, because a request that depends on it may have been made.
    fn answer_test(&mut self, test: Value, is_blocked: Net) {
        let (wire, run) = (self.wires[&test], self.run_of(self.graph[test].scope));
        let state = self.states[self.graph[test].scope][self.schedule.slot(self.graph, test).start as usize];
        let (has_waited, always) = (self.flag_register("has_waited"), self.net.flag(true));
        let (waits, earlier) = (self.net.and_not(state, run), self.net.delayed("was_blocked", always, wire));
        self.net.drive(has_waited, always, waits);
        let answer = self.net.select(has_waited, earlier, is_blocked);
        self.net.assign(wire, answer);
    }
}
