"""A formula as steps on arrays, each of which carries a running bound on its error."""
