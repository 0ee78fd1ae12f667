//! The checksums of a result file. They catch an edit or an accident, and are no defence against a forger.

use serde::Serialize;
use siphasher::sip::SipHasher24;

/// SipHash-2-4 of the compact JSON of `value`, with a key of zeros, as 16 hexadecimal digits.
/// Stored files hold these, so neither the hash nor what is given to it may change.
pub(super) fn checksum(value: &impl Serialize) -> String {
    let json = serde_json::to_vec(value).expect("checksums are of plain data");
    format!("{:016x}", SipHasher24::new().hash(&json))
}
