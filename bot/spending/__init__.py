"""The models on offer, their prices, and the caps. All money is Decimal, in US dollars."""
