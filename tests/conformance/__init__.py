"""What every provider must do, judged by what its catalog holds afterwards."""
