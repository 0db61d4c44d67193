"""Reading the record: the review pages, their API, reports and exports."""
