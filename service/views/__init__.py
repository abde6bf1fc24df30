"""What people look at: the plots, the report and the web page."""
