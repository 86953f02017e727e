use super::*;

#[test]
fn stored_text_is_the_servers() {
    let cases = [
        ("0.5", "500m"),
        ("1000m", "1"),
        ("1.5Gi", "1536Mi"),
        ("1024Mi", "1Gi"),
        ("1000", "1k"),
        ("0.1Gi", "107374182400m"),
        ("1e3", "1e3"),
        ("12e4", "120e3"),
        ("0.0000000001", "1n"),
        ("1.500", "1.500"),
        ("+1", "+1"),
        ("0Gi", "0"),
        ("16Ei", "9223372036854775807"),
    ];
    for (text, stored) in cases {
        assert_eq!(Quantity::stored_text(text).unwrap(), stored, "{text}");
    }
}

#[test]
fn errors_tell_a_bad_suffix_from_a_bad_shape() {
    let error = |text: &str| text.parse::<Quantity>().unwrap_err();
    assert_eq!(["", "1GB", "1 Gi", "1.2.3"].map(error), [QuantityError::Format; 4]);
    assert_eq!(["1K", "1mi", "1e"].map(error), [QuantityError::Suffix; 3]);
}

#[test]
fn whatever_parses_prints_as_the_same_amount() {
    let mut random = fastrand::Rng::with_seed(1);
    let pieces = ["0", "1", "7", "999999999", ".", "-", "+", "e", "Ki", "Mi", "Gi", "Ei", "m", "n", "G", "é"];
    for _ in 0..20_000 {
        let text: String = (0..random.usize(1..8)).map(|_| pieces[random.usize(..pieces.len())]).collect();
        if let Ok(quantity) = text.parse::<Quantity>()
            && quantity.nanos().abs() < 10i128.pow(36)
        {
            assert_eq!(quantity.to_string().parse(), Ok(quantity), "{text}");
            assert_eq!(Parts::of(&text).unwrap().quantity().to_string(), quantity.to_string());
        }
    }
}

#[test]
fn a_plainly_canonical_text_is_stored_as_it_is() {
    let numbers = (0..3000).chain([1 << 20, 999_999_999]).flat_map(|number| [number.to_string(), format!("0{number}")]);
    let texts = numbers.flat_map(|number| ["", "m", "Mi", "Gi"].map(|suffix| format!("{number}{suffix}")));
    let plain = Vec::from_iter(texts.filter(|text| Quantity::is_plainly_canonical(text)));
    assert!(plain.len() > 11_000);
    plain.iter().for_each(|text| assert_eq!(Quantity::stored_text(text).unwrap(), *text));
}
