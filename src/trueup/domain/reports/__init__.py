"""One module a kind of report. Each names its class `REPORT`, so that the ledger can open any of them."""
