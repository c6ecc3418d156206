relay: smtp.example.com
