//! Time zones by the names that people give them, in English, Portuguese and Spanish.

use std::collections::HashMap;
use std::sync::LazyLock;

use chrono::FixedOffset;
use chrono_tz::{Africa, America, Asia, Atlantic, Australia, Europe, Pacific, TZ_VARIANTS, Tz};
use itertools::Itertools;
use regex::Regex;

use super::clues::pattern;

/// The areas of the IANA database whose zones are named after cities.
pub(super) const AREAS: [&str; 8] =
    ["Africa/", "America/", "Asia/", "Atlantic/", "Australia/", "Europe/", "Indian/", "Pacific/"];

/// Names in those areas that a ticket would use as ordinary words.
const COMMON_WORDS: [&str; 9] = ["act", "center", "christmas", "easter", "north", "oral", "south", "wake", "west"];

/// What the IANA database does not call a zone: abbreviations, countries, other cities and translations. A name that
/// is listed under several zones is ambiguous. An abbreviation stands for its place, since people write EST all year.
const OTHER_NAMES: &[(Tz, &str)] = &[
    (Tz::UTC, "utc, gmt, zulu"),
    (Africa::Cairo, "el cairo, egypt, egito, egipto"),
    (Africa::Johannesburg, "sast, south africa, cape town, joanesburgo, johannesburgo"),
    (Africa::Lagos, "wat, nigeria"),
    (Africa::Luanda, "angola"),
    (Africa::Maputo, "mozambique, mocambique"),
    (Africa::Nairobi, "kenya"),
    (America::Anchorage, "akst, akdt, alaska"),
    (America::Argentina::Buenos_Aires, "art, argentina, argentino, cordoba"),
    (America::Asuncion, "pyt, pyst, paraguay, paraguai, assuncao"),
    (America::Bogota, "cot, colombia, colombiana, colombian, medellin, cali"),
    (America::Caracas, "vet, venezuela, valencia"),
    (America::Chicago, "cst, cdt, ct, central, dallas, houston, texas, usa"),
    (America::Costa_Rica, "san jose"),
    (America::Denver, "mst, mdt, mt, mountain, usa"),
    (America::Guayaquil, "ect, ecuador, equador, quito"),
    (America::Halifax, "ast, adt, atlantic, canada"),
    (America::Havana, "cuba, la habana, habana"),
    (America::La_Paz, "bot, bolivia"),
    (America::Lima, "pet, peru, peruana"),
    (America::Los_Angeles, "pst, pdt, pt, pacific, california, san francisco, san jose, seattle, usa"),
    (America::Manaus, "amt, amazonas"),
    (America::Mexico_City, "cst, central, centro, centro de mexico, mexico, ciudad de mexico, cidade do mexico"),
    (America::Mexico_City, "cdmx, guadalajara"),
    (America::Montevideo, "uyt, uruguay, uruguai, montevideu"),
    (America::New_York, "est, edt, et, eastern, nova york, nova iorque, nueva york, nyc, boston, miami, usa"),
    (America::Puerto_Rico, "ast, porto rico"),
    (America::Rio_Branco, "acre"),
    (America::Santiago, "clt, clst, chile, chilena, santiago de chile"),
    (America::Santo_Domingo, "republica dominicana, dominican republic"),
    (America::Sao_Paulo, "brt, brasilia, brasil, brazil, brazilian, rio de janeiro, san pablo"),
    (America::Sao_Paulo, "belo horizonte, curitiba, florianopolis, porto alegre"),
    (America::Tegucigalpa, "honduras"),
    (America::Toronto, "canada"),
    (America::Vancouver, "canada"),
    (Asia::Dhaka, "bangladesh"),
    (Asia::Dubai, "gst, uae, abu dhabi"),
    (Asia::Hong_Kong, "hkt"),
    (Asia::Jakarta, "wib"),
    (Asia::Jerusalem, "ist, idt, israel"),
    (Asia::Karachi, "pkt, pakistan"),
    (Asia::Kolkata, "ist, india, indian, delhi, new delhi, mumbai, bangalore, bengaluru"),
    (Asia::Manila, "pht, philippines, filipinas"),
    (Asia::Riyadh, "ast, saudi arabia"),
    (Asia::Seoul, "kst, korea, seul"),
    (Asia::Shanghai, "cst, china, beijing, pequim, pekin, xangai"),
    (Asia::Singapore, "sgt, singapura, singapur"),
    (Asia::Tokyo, "jst, japan, japao, japon, toquio, tokio"),
    (Atlantic::Azores, "acores"),
    (Atlantic::Canary, "canarias, canary islands"),
    (Australia::Adelaide, "acst, acdt, australia"),
    (Australia::Brisbane, "aest"),
    (Australia::Perth, "awst, australia"),
    (Australia::Sydney, "aest, aedt, sidney, australia"),
    (Europe::Athens, "eet, eest, eastern european, atenas"),
    (Europe::Berlin, "berlim, germany, german, alemanha, alemania, frankfurt, munich"),
    (Europe::Brussels, "bruxelas, bruselas"),
    (Europe::Dublin, "ist, ireland, irish, irlanda"),
    (Europe::Istanbul, "trt, turkey, istambul, estambul"),
    (Europe::Lisbon, "wet, western european, lisboa, portugal"),
    (Europe::London, "bst, uk, british, londres, reino unido"),
    (Europe::Madrid, "madri, spain, espana, espanha, espanola, peninsular, barcelona, cordoba, valencia"),
    (Europe::Moscow, "msk, moscou, moscu"),
    (Europe::Paris, "france, franca, francia"),
    (Europe::Rome, "roma, italy, italia, milan"),
    (Pacific::Auckland, "nzst, nzdt, new zealand"),
    (Pacific::Honolulu, "hst, hawaii"),
    (Tz::CET, "cet, cest, central european, central europe, europa central"),
];

/// Zones that stay all year at an offset which is not whole hours.
const PART_HOUR_ZONES: [(i32, Tz); 6] = [
    (210, Asia::Tehran),
    (270, Asia::Kabul),
    (330, Asia::Kolkata),
    (345, Asia::Kathmandu),
    (390, Asia::Yangon),
    (570, Australia::Darwin),
];

static OFFSET: LazyLock<Regex> =
    LazyLock::new(|| pattern(r"(?i)^(?:utc|gmt)?\s?(?<sign>[-+−])(?<hours>\d\d??)(?::?(?<minutes>[0-5]\d))?$"));

static BY_NAME: LazyLock<HashMap<String, Vec<Tz>>> = LazyLock::new(|| {
    let in_areas = TZ_VARIANTS.into_iter().filter(|zone| AREAS.iter().any(|area| zone.name().starts_with(area)));
    // Where a city has two names, the longer is the current one: America/Argentina/Buenos_Aires.
    let cities = in_areas.sorted_by_key(|zone| zone.name().len()).filter_map(|zone| {
        let city = simplified(zone.name().rsplit('/').next()?);
        (!COMMON_WORDS.contains(&city.as_str())).then(|| (city, vec![zone]))
    });
    let others = OTHER_NAMES.iter().flat_map(|(zone, names)| names.split(", ").map(|name| (name.to_owned(), *zone)));
    let full_names = TZ_VARIANTS.into_iter().filter(|zone| zone.name().contains('/'));
    let full_names = full_names.map(|zone| (simplified(zone.name()), vec![zone]));
    cities.chain(full_names).chain(others.into_group_map()).collect()
});

/// The one zone that a name or an offset stands for.
pub fn zone_named(name: &str) -> Option<Tz> {
    if let Some(offset) = utc_offset(name.trim()) {
        return zone_at(offset);
    }
    match zones_named(name) {
        [] => Tz::from_str_insensitive(name.trim()).ok(),
        [zone] => Some(*zone),
        _ => None,
    }
}

/// Every zone that the name may stand for.
pub(super) fn zones_named(name: &str) -> &'static [Tz] {
    BY_NAME.get(&simplified(name)).map_or(&[], Vec::as_slice)
}

/// A zone's name for people. IANA's name for UTC-3 is `Etc/GMT+3`, which they would read the wrong way round.
pub fn zone_label(zone: Tz) -> String {
    let hours_behind = zone.name().strip_prefix("Etc/GMT").and_then(|hours| hours.parse::<i32>().ok());
    hours_behind.map_or_else(|| zone.name().into(), |hours| format!("UTC{:+}", -hours))
}

/// Reads `-3`, `-0300`, `+05:30` and `UTC-3`.
pub(super) fn utc_offset(text: &str) -> Option<FixedOffset> {
    let found = OFFSET.captures(text)?;
    let hours = found["hours"].parse::<i32>().ok().filter(|hours| *hours <= 14)?;
    let minutes: i32 = found.name("minutes").map_or("0", |minutes| minutes.as_str()).parse().ok()?;
    let seconds = 3_600 * hours + 60 * minutes;
    FixedOffset::east_opt(if &found["sign"] == "+" { seconds } else { -seconds })
}

/// A zone that is always at this offset.
pub(super) fn zone_at(offset: FixedOffset) -> Option<Tz> {
    match offset.local_minus_utc() / 60 {
        0 => Some(Tz::UTC),
        minutes if minutes % 60 == 0 => format!("Etc/GMT{:+}", -minutes / 60).parse().ok(),
        minutes => PART_HOUR_ZONES.iter().find(|(ahead, _)| *ahead == minutes).map(|(_, zone)| *zone),
    }
}

/// In lower case, without accents, and with single spaces between its words.
pub(super) fn simplified(text: &str) -> String {
    let plain = |letter| match letter {
        'á' | 'à' | 'â' | 'ã' | 'ä' => Some('a'),
        'é' | 'è' | 'ê' | 'ë' => Some('e'),
        'í' | 'ï' => Some('i'),
        'ó' | 'ô' | 'õ' | 'ö' => Some('o'),
        'ú' | 'ü' => Some('u'),
        'ç' => Some('c'),
        'ñ' => Some('n'),
        '_' => Some(' '),
        // An accent that was typed apart from its letter.
        '\u{300}'..='\u{36f}' => None,
        other => Some(other),
    };
    String::from_iter(text.to_lowercase().chars().filter_map(plain)).split_whitespace().join(" ")
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_label_names_its_zone_again() {
        for zone in ["Etc/GMT+3", "Etc/GMT-14", "UTC", "America/Port-au-Prince", "America/Sao_Paulo", "CET"] {
            let zone: Tz = zone.parse().unwrap();
            assert_eq!(zone_named(&zone_label(zone)), Some(zone));
        }
    }
}
