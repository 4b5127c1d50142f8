//! Tenants' display names, from CSV.

use crate::pairs::{Pair, TENANT_HEADINGS, TableError, check_name, read_pairs};

const NAME_HEADINGS: &[&str] =
    &["displayname", "name", "tenantname", "customername", "accountname", "company", "companyname", "nome", "nombre"];

/// Each tenant with its name, in the order of the file. A name may be empty.
pub fn tenant_names(file: &[u8]) -> Result<Vec<(String, String)>, TableError> {
    let mut names = Vec::new();
    read_pairs(
        file,
        [&[TENANT_HEADINGS, &["id"]].concat(), NAME_HEADINGS],
        |Pair { cells: [tenant, name], .. }| {
            let tenant = check_name(tenant.ok_or("a row needs a tenant")?)?;
            names.push((tenant.into(), check_name(name.unwrap_or_default())?.into()));
            Ok(())
        },
    )?;
    if names.is_empty() {
        Err(TableError { line: 1, message: "the file has no rows of `tenant,name`" })
    } else {
        Ok(names)
    }
}
