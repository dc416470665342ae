//! The library of a package that `tests/build.rs` creates.

#![deny(warnings)]
#![forbid(unsafe_code)]

mod kernels;

#[cfg(test)]
mod tests {
    use core::num::Wrapping;

    use rhls::sim::{Error, ErrorKind};
    use rhls::{Int, Stream, UInt};

    use crate::kernels::{State, Token};

    mod hw {
        rhls::include_kernels!("hw");
    }

    #[test]
    fn keywords_and_packed_structs() -> Result<(), Error> {
        let (packet, mut half) = (hw::PacketT { r#type: 1, self_: 0x0102_0304, r#match: [77] }, 0);
        let run = hw::Result::new().check(packet, 2, &mut half)?;
        assert_eq!((run.value, half), (hw::PacketT { self_: 0x0102_0306, ..packet }, 77));
        Ok(())
    }

    #[test]
    fn an_invalid_bool_never_reaches_rust() {
        let mut flags = [false; 4];
        let error = hw::Spoil::new().native(&mut flags, 2).unwrap_err();
        assert!(error.kind() == ErrorKind::InvalidValue && error.to_string().contains("`flags[2]`"), "{error}");
        let mut item = hw::Flagged { flag: false };
        assert_eq!(hw::SpoilStruct::new().call(&mut item, 2).unwrap_err().kind(), ErrorKind::InvalidValue);
        assert_eq!((flags, item.flag), ([false; 4], false));
    }

    #[test]
    fn bit_precise_integers() -> Result<(), Error> {
        let grid = [[1, 2, 3], [4, 5, -2000]].map(|row| row.map(Int::wrap));
        assert_eq!(hw::Narrow::new().check(UInt::wrap(4), &grid)?.value.get(), -125);
        Ok(())
    }

    #[test]
    fn static_and_undefined_globals() -> Result<(), Error> {
        let mut remember = hw::Remember::new();
        remember.check(-3)?;
        remember.check(4)?;
        assert_eq!((remember.globals.history, remember.globals.calls), ([0, -3, 4], 9));
        Ok(())
    }

    #[test]
    fn references_and_templates() -> Result<(), Error> {
        let mut pair = hw::Pair { first: 1.5, second: 4.0 };
        let run = hw::SwapAndSum::new().check(&mut pair, &[10, 2])?;
        assert_eq!((run.value, pair.first), (43.0, 4.0));
        Ok(())
    }

    #[test]
    fn streams_keep_what_a_call_leaves() -> Result<(), Error> {
        let (mut values, mut kept) = (Stream::from_iter([3, -1, 4, 5]), Stream::from_iter([9]));
        hw::KeepPositive::new().check(&mut values, &mut kept, 3)?;
        assert!(values.eq([5]) && kept.eq([9, 3, 4]));
        Ok(())
    }

    #[test]
    fn each_stream_of_an_array_is_an_argument() -> Result<(), Error> {
        let (mut first, mut second) = (Stream::new(), Stream::new());
        hw::Deal::new().check(&mut Stream::from_iter([3, -1, 4]), &mut first, &mut second, 3)?;
        assert!(first.eq([3, 4]) && second.eq([-1]));
        Ok(())
    }

    #[test]
    fn a_result_that_depends_on_stalls_names_the_test() {
        let mut kernel = hw::KeepPositive::new().random_stalls(1);
        let error = kernel.check(&mut Stream::from_iter([3, 4]), &mut Stream::new(), 2).unwrap_err();
        assert!(error.to_string().contains("the kernel tests `values` at kernels.cpp:19"), "{error}");
    }

    #[test]
    fn a_kernel_that_never_returns_shows_its_outputs() -> Result<(), Error> {
        let (mut passed, mut count) = (Stream::new(), 10);
        hw::Pass::new().random_stalls(1).check(&mut (1..=5).collect(), &mut passed, &mut count)?;
        assert!(passed.eq(1..=5) && count == 15);
        Ok(())
    }

    #[test]
    fn a_reset_in_mid_call_restores_the_statics_of_both_sides() -> Result<(), Error> {
        let mut kernel = hw::MovingSum::new();
        assert_eq!(kernel.check(11)?.value, 74);
        kernel.reset_at(9);
        assert_eq!(kernel.call(500).unwrap_err().kind(), ErrorKind::Reset);
        assert_eq!([kernel.check(2)?.value, kernel.check(3)?.value], [65, 67]);
        kernel.reset();
        assert_eq!(kernel.check(7)?.value, 70);
        Ok(())
    }

    #[test]
    fn members_that_are_never_set_are_not_compared() -> Result<(), Error> {
        let mut kernel = hw::ReportOne::new();
        assert_eq!(kernel.check(2)?.value.values, [0, 0, 1, 0, 0, 0]);
        kernel.native(0)?;
        let error = kernel.check(4).unwrap_err();
        assert!(error.to_string().contains("`result.values[4]` is 2 in hardware but 3 in software"), "{error}");
        kernel.reset();
        assert_eq!(kernel.check(5)?.value.values[5], 1);
        Ok(())
    }

    #[test]
    fn a_volatile_changes_in_mid_call() -> Result<(), Error> {
        let mut kernel = hw::AwaitData::new();
        kernel.change_at(50, "status", &[1_i32]);
        kernel.change_at(30, "data", &[42_i32]);
        let run = kernel.call(&mut 0, &mut 0)?;
        assert!(run.value == 42 && (50..60).contains(&run.cycles), "{run:?}");
        kernel.change_at(1, "data", &[1_u8]);
        assert_eq!(kernel.call(&mut 1, &mut 0).unwrap_err().kind(), ErrorKind::Setup);
        Ok(())
    }

    #[test]
    fn enums_whose_layout_is_open() -> Result<(), Error> {
        let (mut kernel, mut state) = (hw::Match::new(), State { last: None, count: Wrapping(255) });
        assert_eq!(kernel.call(Token::Number(i32::MIN, true), &mut state)?.value, Ok(0));
        assert_eq!(kernel.check(Token::Letter { letter: 'q' }, &mut state)?.value, Ok(1 << 31));
        assert_eq!(kernel.call(Token::End, &mut state)?.value, Err('Q'));
        assert_eq!(state, State { last: Some(Token::End), count: Wrapping(2) });
        Ok(())
    }

    #[test]
    fn patterns_tuples_and_arrays_by_value() -> Result<(), Error> {
        let run = hw::Mix::new().check((9, 1 << 60), [[1, 2], [3, 4]], &1.25, 0)?;
        assert_eq!(run.value, ([3, 9], 4, 2.5));
        Ok(())
    }

    #[test]
    fn overflow_wraps_in_hardware_alone() {
        let mut values = [1, 255, 3];
        hw::Increment::new().call(&mut values).unwrap();
        assert_eq!(values, [2, 0, 4]);
        let error = hw::Increment::new().check(&mut [255; 3]).unwrap_err();
        assert!(error.kind() == ErrorKind::Native && error.to_string().contains("overflow_checks"), "{error}");
    }

    #[test]
    fn a_difference_is_named_by_argument_and_index() {
        let error = hw::TwoFaced::new().check(&mut [(0, 0); 3]).unwrap_err();
        assert_eq!(error.to_string(), "kernel `two_faced`: `out[1].1` is -5 in hardware but 5 in software");
    }

    #[test]
    fn the_standard_library_is_linked_when_needed() -> Result<(), Error> {
        let mut is_text = hw::IsText::new();
        assert!(is_text.check("a long enough text to take the fast path: größe €".as_bytes())?.value);
        assert!(!is_text.check(b"abc\xe2\x82")?.value);
        Ok(())
    }
}
