//! deqp.
