on.start(function() facts.power = 5 end)

on.trigger("fire", function()
  for i = 0, 11 do spawn_enemy("rat", "hall", 8, 4 + 2 * i) end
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

-- The chain is deeper than handlers can nest, so its end is put off.
on.death("rat", function(rat)
  spawn("crater", rat)
  for _, other in ipairs(enemies()) do
    if distance(rat, other) < 3 then other:hurt(5) end
  end
end)

-- These spend the tick's steps, and the last still runs at once.
local function work() for i = 1, 2500 do facts.work = 1 end end
on.command("work", function() work() end)
on.command("work", function() work() facts.second = 1 end)
on.command("work", function() work() facts.third = 1 end)
on.command("work", function() facts.fourth = 1 end)
