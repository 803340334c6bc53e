"""The search for closed forms: it cuts an integral into pieces and finds an antiderivative on each."""
