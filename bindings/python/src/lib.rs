//! The native half of the Python package. It converts values and holds no rule of dice.

mod anydice;
mod cache;
mod convert;
mod fork;
mod fractions;
mod limits;
mod odds;
mod program;
mod reply;
mod report;
mod roll;
mod roller;
mod sample;
mod settings;
mod simulation;
mod waiting;

// `cache` and `roller` count on the GIL to keep their locks safe across a fork.
#[pyo3::pymodule(gil_used = true)]
mod _native {
    #[pymodule_export]
    use crate::anydice::_anydice;
    #[pymodule_export]
    use crate::fork::{_after_fork_in_child, _after_fork_in_parent, _before_fork};
    #[pymodule_export]
    use crate::fractions::Fractions;
    #[pymodule_export]
    use crate::limits::Limits;
    #[pymodule_export]
    use crate::odds::{_restore_odds, Odds};
    #[pymodule_export]
    use crate::program::{_restore, Program, compile};
    #[pymodule_export]
    use crate::reply::{Reply, markdown_text, reply};
    #[pymodule_export]
    use crate::report::{_report, Answer};
    #[pymodule_export]
    use crate::roll::Roll;
    #[pymodule_export]
    use crate::roller::{Roller, roll_text};
    #[pymodule_export]
    use crate::simulation::{Simulation, merge};

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python's name for it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");
}
