//! The process that owns pifold's store and answers on a socket.
