//! Tenants' display names, from CSV.

use headroom_model::secrets::is_plainly_secret;

use crate::pairs::{Columns, NAME_HEADINGS, Pair, TENANT_HEADINGS, TableError, check_name, read_pairs};

#[derive(Debug, Default, PartialEq, Eq)]
pub struct TenantNames {
    /// Each tenant with its name, in the order of the file. A name may be empty.
    pub rows: Vec<(String, String)>,
    /// Without one, the columns are only assumed to be these.
    pub has_heading: bool,
}

impl TenantNames {
    pub fn from_csv(file: &[u8]) -> Result<Self, TableError> {
        let columns = Columns {
            headings: [&[TENANT_HEADINGS, &["id"]].concat(), NAME_HEADINGS],
            if_others: "the heading must name the columns `tenant` and `name`",
            if_no_rows: "the file has no rows of `tenant,name`",
        };
        let mut names = Self::default();
        read_pairs(file, &columns, |pair| names.add(pair))?;
        Ok(names)
    }

    fn add(&mut self, Pair { cells: [tenant, name], has_heading }: Pair) -> Result<(), &'static str> {
        let tenant = check_name(tenant.ok_or("a row needs a tenant")?)?;
        if is_plainly_secret(tenant) {
            return Err("the tenant looks like a key; this file is for `tenant,name`");
        }
        // A name is shown on one line, however its cell was wrapped.
        let name = Vec::from_iter(name.unwrap_or_default().split_ascii_whitespace()).join(" ");
        check_name(&name)?;
        self.rows.push((tenant.into(), name));
        self.has_heading = has_heading;
        Ok(())
    }
}
