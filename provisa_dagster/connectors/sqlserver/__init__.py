"""Azure SQL, SQL Server and Fabric warehouses, read through their catalog views."""
