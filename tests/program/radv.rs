//! radv.
