"""What happens before ✅: the question is framed, the plan is priced, and its card is posted."""
