"""What every stage needs: errors, safe writes, freshness and progress."""
