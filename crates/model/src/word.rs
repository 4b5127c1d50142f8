/// Declares an enum whose variants are spelt alike in JSON, TOML, URLs and the named Postgres type.
macro_rules! word {
    ($(#[$meta:meta])* pub enum $name:ident as $sql_type:literal { $($variants:tt)* }) => {
        $(#[$meta])*
        #[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[derive(serde::Serialize, serde::Deserialize, strum::Display, strum::EnumString)]
        #[derive(strum::IntoStaticStr, strum::VariantArray)]
        #[serde(rename_all = "snake_case")]
        #[strum(serialize_all = "snake_case")]
        #[cfg_attr(feature = "openapi", derive(utoipa::ToSchema))]
        #[cfg_attr(feature = "sql", derive(sqlx::Type))]
        #[cfg_attr(feature = "sql", sqlx(type_name = $sql_type, rename_all = "snake_case"))]
        pub enum $name { $($variants)* }
    };
}
