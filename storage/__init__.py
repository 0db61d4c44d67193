"""What every app needs of the database, beyond what Django gives."""
