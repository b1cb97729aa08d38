on.start(function() facts.power = 5 end)

on.trigger("fire", function()
  spawn_enemy("rat", "hall", 8, 4)
  local rocket = spawn("rocket", "hall", 1, 3, 1)
  rocket.facts.power = facts.power
  seat(0):start("talk")
end)

on.activate("rocket", function(by, rocket)
  if rocket.kind == "rocket" then spawn("crater", rocket) end
  for _, rat in ipairs(enemies()) do
    if distance(rat, rocket) < 2 then rat:hurt(rocket.facts.power) end
  end
  wait(0)
  facts.later = 1 + rocket.facts.power
end)
