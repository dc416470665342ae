//! Builds the queue of each channel. A task waits while the queue that it needs is empty or full.

use super::{Generator, Net};
use crate::bits::{Bits, index_width};
use crate::graph::{ChannelId, Op};
use crate::logic::{Scope, Value};
use crate::netlist::{Ram, RamWrite, Style};

impl Generator<'_> {
    /// The oldest value of a channel, below a bit that tells whether there is one.
    pub(super) fn head(&mut self, id: ChannelId) -> Net {
        let (channel, net) = (&self.graph.tables.channels[id], &mut self.net);
        *self.heads.entry(id).or_insert_with(|| net.wire(&channel.name, channel.width + 1))
    }

    pub(super) fn build_channels(&mut self) {
        self.enter(Scope::TOP);
        for (id, head) in self.heads.clone() {
            let (graph, channel) = (self.graph, &self.graph.tables.channels[id]);
            let users = |wanted: Op| {
                graph.operations().filter(|(_, op)| **op == wanted).map(|(node, _)| node).collect::<Vec<Value>>()
            };
            let (pushes, pops) = (users(Op::Push(id)), users(Op::Pop(id)));
            // A pipeline may be as far ahead on one channel as it is deep, compared with another.
            let ahead = pushes.iter().map(|push| self.schedule.body(graph[*push].scope).len()).max().unwrap_or(0);
            let bits = index_width(channel.slots + u64::from(ahead) + 1);
            let (pushed, popped) = (self.any_commits(&pushes), self.any_commits(&pops));
            let (data, net) = (self.steered(&pushes, 1, channel.width), &mut self.net);

            let [oldest, end, seen] = ["oldest", "end", "seen"]
                .map(|it| net.reset_register(&format!("{}_{it}", channel.name), Bits::zero(bits + 1)));
            let (always, after_oldest, after_end) = (net.flag(true), net.add_int(oldest, 1), net.add_int(end, 1));
            let next_oldest = net.select(popped, after_oldest, oldest);
            net.drive(oldest, popped, after_oldest);
            net.drive(end, pushed, after_end);
            // The RAM gives a word two cycles after it is written.
            net.drive(seen, always, end);
            let writes = vec![RamWrite { enables: pushed, address: net.resize(end, bits), data }];
            let (name, width) = (channel.name.clone(), channel.width);
            net.rams.push(Ram {
                name,
                scope: Scope::TOP,
                style: Style::Block,
                width,
                depth: 1 << bits,
                contents: None,
                writes,
            });
            let address = net.resize(next_oldest, bits);
            let (word, is_empty) = (net.read(net.rams.len() - 1, address, Some(always)), net.eq(oldest, seen));
            let (is_there, lapped) = (net.not(is_empty), net.add_int(oldest, 1u64 << bits));
            let (both, is_full) = (net.concat(&[word, is_there]), net.eq(end, lapped));
            net.assign(head, both);

            for (users, blocks, state) in [(pushes, is_full, "full"), (pops, is_empty, "empty")] {
                for user in users {
                    let (task, wants) = (self.task_of[graph[user].scope], self.happens(user));
                    let waits = self.wait_while(task, wants, blocks);
                    self.tasks[&task].stuck.push(waits);
                    let place = graph[user].span.as_ref().map_or("a loop".to_owned(), |span| {
                        format!("{}:{}", span.file.rsplit('/').next().unwrap_or_default(), span.line)
                    });
                    self.waits
                        .for_channels
                        .push((waits, format!("{place} waits for `{}`, which is {state}", channel.name)));
                }
            }
        }
    }
}
