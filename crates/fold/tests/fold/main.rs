//! The fold, through its public interface.

mod decide;
