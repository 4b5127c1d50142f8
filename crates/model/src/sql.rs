//! Stores times and minutes as `timestamptz`.

use chrono::{DateTime, Utc};
use sqlx::encode::IsNull;
use sqlx::error::BoxDynError;
use sqlx::postgres::{PgArgumentBuffer, PgHasArrayType, PgTypeInfo, PgValueRef};
use sqlx::{Decode, Encode, Postgres, Type};

use crate::time::{Minute, Time};

macro_rules! as_timestamptz {
    ($type:ty, $to_time:expr, $from_time:expr) => {
        impl Type<Postgres> for $type {
            fn type_info() -> PgTypeInfo {
                <DateTime<Utc> as Type<Postgres>>::type_info()
            }
        }

        impl PgHasArrayType for $type {
            fn array_type_info() -> PgTypeInfo {
                DateTime::<Utc>::array_type_info()
            }
        }

        impl Encode<'_, Postgres> for $type {
            fn encode_by_ref(&self, buffer: &mut PgArgumentBuffer) -> Result<IsNull, BoxDynError> {
                Encode::<Postgres>::encode($to_time(*self).utc(), buffer)
            }
        }

        impl Decode<'_, Postgres> for $type {
            fn decode(value: PgValueRef<'_>) -> Result<Self, BoxDynError> {
                let time: DateTime<Utc> = Decode::<Postgres>::decode(value)?;
                Ok($from_time(Time::from(time)))
            }
        }
    };
}

as_timestamptz!(Time, Time::from, Time::from);
as_timestamptz!(Minute, Minute::start, Time::minute);
