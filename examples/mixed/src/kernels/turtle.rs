//! Structs and enums as arguments.

/// A place on the plane.
#[derive(Clone, Copy, Debug, PartialEq, rhls::Value)]
pub struct Point {
    pub x: i16,
    pub y: i16,
}

/// Where the turtle looks.
#[derive(Clone, Copy, Debug, PartialEq, rhls::Value)]
pub enum Heading {
    East,
    North,
    West,
    South,
}

/// In a slice, an enum with data needs a `repr`.
#[derive(Clone, Copy, Debug, PartialEq, rhls::Value)]
#[repr(u8)]
pub enum Step {
    Face(Heading),
    Forward { distance: i16 },
    Stop,
}

/// Follows the steps. Gives where it met `Stop`, if it did.
#[rhls::kernel]
pub fn walk(Point { mut x, mut y }: Point, heading: &mut Heading, steps: &[Step]) -> Option<Point> {
    for step in steps {
        match (*step, *heading) {
            (Step::Face(new), _) => *heading = new,
            (Step::Forward { distance }, Heading::East) => x += distance,
            (Step::Forward { distance }, Heading::North) => y += distance,
            (Step::Forward { distance }, Heading::West) => x -= distance,
            (Step::Forward { distance }, Heading::South) => y -= distance,
            (Step::Stop, _) => return Some(Point { x, y }),
        }
    }
    None
}
