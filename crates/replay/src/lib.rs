//! Replays, compares, simulates and draws the compactions of a Pi session.
