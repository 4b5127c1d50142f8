//! The wrong file costs nothing, whether it comes by page, API or command.

use reqwest::{Method, StatusCode};

use super::Site;
use crate::alerts::submits;
use crate::harness::at;

const KEYS_COMMAND: [&str; 6] = ["source", "keys", "--api", "verify", "--source", "native"];

/// The three ways to load one kind of table.
struct Upload {
    page: &'static str,
    route: (Method, &'static str),
    command: &'static [&'static str],
}

const KEYS: Upload = Upload {
    page: "/apis/verify/source?source=native",
    route: (Method::PUT, "/api/v1/verify/sources/native/keys"),
    command: &KEYS_COMMAND,
};
const NAMES: Upload = Upload {
    page: "/admin/names",
    route: (Method::POST, "/api/v1/verify/tenant-names"),
    command: &["names", "--api", "verify"],
};

impl Upload {
    async fn by_page(&self, site: &Site, file: &str) -> (StatusCode, String) {
        let part =
            |name, value| format!("--edge\r\nContent-Disposition: form-data; name=\"{name}\"\r\n\r\n{value}\r\n");
        let form =
            site.admin.request(Method::POST, self.page).header("content-type", "multipart/form-data; boundary=edge");
        let answer = form.body(part("api", "verify") + &part("file", file) + "--edge--\r\n").send().await.unwrap();
        (answer.status(), answer.text().await.unwrap())
    }

    async fn assert_refused(&self, site: &Site, file: &'static str, message: &str) {
        let (method, path) = self.route.clone();
        let answer = site.admin.request(method, path).body(file).send().await.unwrap();
        let by_route = (answer.status(), answer.text().await.unwrap());
        for (status, text) in [self.by_page(site, file).await, by_route] {
            assert!(status == StatusCode::BAD_REQUEST && text.contains(message), "{file:?}: {status} {text}");
        }
        let by_command = site.installation.run(&[self.command, &["-"]].concat(), file);
        assert!(by_command.code == Some(1) && by_command.stderr.contains(message), "{file:?}: {by_command:?}");
    }
}

#[tokio::test]
async fn a_key_table_of_only_a_heading_wipes_nothing() {
    let site = Site::start();
    let tenants = async || site.installation.sql("SELECT tenant FROM source_keys ORDER BY 1").await;
    let with_notes = "key,tenant,note\nkey_1,acme,\"two\nlines\"\nkey_2,globex,\n";
    assert_eq!(KEYS.by_page(&site, with_notes).await.0, StatusCode::SEE_OTHER);
    for (file, message) in [
        ("key,tenant\n", "has no rows"),
        ("Our keys\r\n\r\nAPI Key;Customer\r\n;\r\n", "has no rows"),
        ("chave;cliente", "has no rows"),
        (",\n", "has no rows"),
        ("Schlüssel,Kunde\n", "may be a heading"),
        ("api_key,owner\n", "must name the columns"),
        ("tenant,name\nacme,Acme\n", "must name the columns"),
    ] {
        KEYS.assert_refused(&site, file, message).await;
    }
    assert_eq!(tenants().await, ["acme", "globex"]);

    site.run(&[&KEYS_COMMAND[..], &["--clear"]].concat());
    assert_eq!(tenants().await, [""; 0]);
}

#[tokio::test]
async fn display_names_need_the_right_columns_and_may_hold_line_breaks() {
    let site = Site::start();
    let names = async || site.installation.sql("SELECT tenant || ': ' || name FROM tenant_names ORDER BY 1").await;
    NAMES.assert_refused(&site, "slug,tier\nacme,pro\n", "neither a heading nor a known tenant").await;
    site.installation.import("verify", submits("acme", at("12:00:00"), 3));
    for (file, message) in [
        ("tenant,plan\nacme,pro\n", "must name the columns"),
        ("key,tenant\nkey_1,acme\n", "must name the columns"),
        ("Kunde;Land\nacme;DE\n", "neither a heading nor a known tenant"),
        ("Acme Ltda,acme\n", "neither a heading nor a known tenant"),
    ] {
        NAMES.assert_refused(&site, file, message).await;
    }
    assert_eq!(names().await, [""; 0]);

    let (status, page) = NAMES.by_page(&site, "tenant,name\r\nacme,\"Acme\nLtda\"\r\nnewco,New Co\r\n").await;
    assert_eq!(status, StatusCode::OK);
    assert!(page.contains("Names loaded: 2. Tenants among them with no usage on record: 1."), "{page}");
    assert_eq!(names().await, ["acme: Acme Ltda", "newco: New Co"]);
}
