//! The objects that stand in for an array while a nest runs.

use crate::analysis::nest::{Array, ArrayId, Banks, Nest, Shape};
use crate::base::logic::Value;
use crate::ir::{Graph, Object, ObjectId, Origin};

pub(super) struct Buffer<'a> {
    pub(super) id: ArrayId,
    pub(super) array: &'a Array,
    pub(super) banks: Banks<'a>,
    /// The address of each copy of each bank.
    pub(super) starts: Vec<Vec<Value>>,
    pub(super) objects: Vec<ObjectId>,
    /// Whether they have their contents from the start.
    pub(super) is_constant: bool,
}

impl<'a> Buffer<'a> {
    pub(super) fn add(graph: &mut Graph, nest: &'a Nest, id: ArrayId, shape: &Shape) -> Self {
        let array = &nest.arrays[id];
        let banks =
            Banks::of(nest, id, &shape.factors, shape.buffered[&id]).expect("only an array with a grid is buffered");
        let whole = graph.tables.objects[array.object].clone();
        let element_bytes = array.element_bytes as usize;
        let contents = match &whole.origin {
            Origin::Static { bytes, .. } if array.is_constant => Some(deal(bytes, element_bytes, &banks)),
            _ => None,
        };

        let (mut starts, mut objects) = (Vec::new(), Vec::new());
        for bank in 0..banks.count() as usize {
            let origin = match &contents {
                Some(contents) => {
                    Origin::Static { bytes: contents[bank][..].into(), pointers: Vec::new(), symbol: None }
                }
                None => Origin::Local,
            };
            let object = Object {
                name: format!("{}_bank{bank}", whole.name),
                span: whole.span.clone(),
                size: Some(banks.depth() * element_bytes as u64),
                origin,
                is_added: true,
                ..Object::default()
            };
            let copies: Vec<_> =
                (0..shape.buffered[&id].copies()).map(|_| graph.tables.objects.push(object.clone())).collect();
            starts.push(copies.iter().map(|copy| graph.base(*copy)).collect());
            objects.extend(copies);
        }
        Self { id, array, banks, starts, objects, is_constant: contents.is_some() }
    }
}

/// The bytes of each bank of a constant array.
fn deal(bytes: &[u8], element_bytes: usize, banks: &Banks) -> Vec<Vec<u8>> {
    let grid = banks.grid;
    let mut contents = vec![vec![0; banks.depth() as usize * element_bytes]; banks.count() as usize];
    for (element, value) in (0..).zip(bytes.chunks_exact(element_bytes)) {
        if grid.indices(element).zip(&grid.extents).all(|(index, extent)| (0..*extent).contains(&index)) {
            let place = banks.place(element);
            contents[place.bank][place.word as usize * element_bytes..][..element_bytes].copy_from_slice(value);
        }
    }
    contents
}
