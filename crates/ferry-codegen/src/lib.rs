//! Internal to Ferry: emitters from the IR to each target.
