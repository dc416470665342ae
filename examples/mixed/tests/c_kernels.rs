//! Calls the C kernels, as hardware and as software.

use mixed_example::hw::{Reading, Record, Scale, Summary};
use rhls::sim::{Error, ErrorKind};

#[test]
fn structs_are_generated_from_the_header() -> Result<(), Error> {
    let (mut record, mut summary) = (Record::new(), Summary::default());
    record.check(Reading { channel: 2, value: 1500 }, &mut summary)?;
    let run = record.check(Reading { channel: 2, value: -100 }, &mut summary)?;
    assert_eq!((run.value, summary.totals), (2, [0, 0, 1400, 0]));
    assert_eq!((summary.flags.alarm, summary.flags.trend), (true, -1));
    Ok(())
}

#[test]
fn a_shared_global_is_a_field() -> Result<(), Error> {
    let (mut record, mut summary) = (Record::new(), Summary::default());
    assert_eq!(record.globals.threshold, 1000);
    record.globals.threshold = 5;
    record.check(Reading { channel: 0, value: 6 }, &mut summary)?;
    assert!(summary.flags.alarm);
    record.reset();
    assert_eq!(record.globals.threshold, 1000);
    assert_eq!(record.check(Reading::default(), &mut summary)?.value, 1);
    Ok(())
}

#[test]
fn check_names_the_first_difference() -> Result<(), Error> {
    let (mut record, mut summary) = (Record::new(), Summary::default());
    // Only the hardware counts this reading.
    record.call(Reading::default(), &mut summary)?;
    let error = record.check(Reading::default(), &mut summary).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Mismatch);
    assert!(error.to_string().contains("`result` is 2 in hardware but 1 in software"), "{error}");
    Ok(())
}

#[test]
fn a_failed_assertion_is_an_error() {
    let (mut record, reading) = (Record::new(), Reading { channel: 4, value: 1 });
    let error = record.call(reading, &mut Summary::default()).unwrap_err();
    assert_eq!((error.kind(), error.location().unwrap().file), (ErrorKind::Trap, "kernels/meter.c"));
    let error = record.native(reading, &mut Summary::default()).unwrap_err();
    assert!(error.kind() == ErrorKind::Native && error.to_string().contains("reading.channel <"), "{error}");
}

#[test]
fn a_pointer_takes_a_slice() -> Result<(), Error> {
    let mut output = vec![0; 4];
    Scale::new().check(&[1, -2, 3], &mut output, 3, 7)?;
    assert_eq!(output, [7, -14, 21, 0]);
    Scale::new().native(&[5], &mut output[3..], 1, 2)?;
    assert_eq!(output, [7, -14, 21, 10]);
    Ok(())
}

#[test]
fn an_overrun_is_an_error_and_harms_nothing() {
    let (mut scale, mut output) = (Scale::new(), [0; 4]);
    let error = scale.call(&[1; 4], &mut output[..2], 4, 9).unwrap_err();
    assert!(error.kind() == ErrorKind::OutOfBounds && error.to_string().contains("output[2]"), "{error}");
    let error = scale.native(&[1; 4], &mut output[..2], 4, 9).unwrap_err();
    assert!(error.kind() == ErrorKind::Native && error.to_string().contains("outside `output`"), "{error}");
    assert_eq!(output[2..], [0, 0]);
    scale.check(&[1; 4], &mut output, 4, 9).unwrap();
}
