on.start(function() facts.began = 7 end)
