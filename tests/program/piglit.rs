//! piglit.
