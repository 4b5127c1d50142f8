use headroom_formats::tenant_names::TenantNames;

#[test]
fn names_are_read_however_the_file_was_saved() {
    let clean = "tenant,name\nacme,Açaí Ltda\n007,\"Globex, Inc.\"\ngone,\n";
    let utf16 = [0xfeff].into_iter().chain(clean.encode_utf16()).flat_map(u16::to_le_bytes).collect();
    let expected = [("acme", "Açaí Ltda"), ("007", "Globex, Inc."), ("gone", "")];
    for file in [
        clean.into(),
        utf16,
        clean.replace('\n', "\r").into_bytes(),
        clean.replace("Globex, ", "Globex,\r\n\r\n").into_bytes(),
        clean.replace("tenant,name\n", "").into_bytes(),
        "\u{feff}sep=;\r\nCustomers\r\n\r\nName;Plan;ID\r\nAçaí Ltda ;pro;acme\r\nGlobex, Inc.;;'007\r\n;;gone\r\n;;"
            .into(),
    ] {
        let names = TenantNames::from_csv(&file).unwrap().rows;
        assert_eq!(Vec::from_iter(names.iter().map(|(tenant, name)| (&tenant[..], &name[..]))), expected);
    }
}

#[test]
fn a_doubtful_file_is_refused_with_the_line_and_the_cause() {
    for (file, message) in [
        (&b"tenant,name\nacme,A\xe7a\xed"[..], "line 2: the text is not UTF-8"),
        (b"acme,Acme\nglobex,Globex, Inc.", "line 2: there are more than two columns"),
        (b"tenant,name\nglobex,Globex, Inc.", "line 2: there are more cells than headings"),
        (b"tenant,name\nacme", "line 2: a column is missing"),
        (b"tenant,name\n,Acme", "line 2: a row needs a tenant"),
        (b"tenant,plan\nacme,pro", "line 1: the heading must name the columns"),
        (b"tenant,name\na,\"A\nb,B\nc,\"C\"", "line 2: a quote is not closed"),
        (b"tenant,name\na,\"A\nLtda\"\nb", "line 4: a column is missing"),
        (b"tenant,name\n", "line 1: the file has no rows"),
    ] {
        let error = TenantNames::from_csv(file).unwrap_err().to_string();
        assert!(error.starts_with(message), "{error}");
    }
}
