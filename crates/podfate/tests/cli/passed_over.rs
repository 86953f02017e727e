//! No flag, file or setting is passed over in silence.
