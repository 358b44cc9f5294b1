"""The health, readiness and metrics endpoints."""
