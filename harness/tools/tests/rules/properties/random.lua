on.start(function() facts.party = #players() end)

on.every(0.2, function()
  local party = players()
  wait(0.05 * random(3))
  facts.waits = facts.waits + 1
  for _, player in ipairs(party) do
    if player:take("i0") then player:give("i1", random(2)) end
  end
end)

on.change({ "p0", "p1", "p2" }, function(by, which)
  which.facts.changes = which.facts.changes + 1
  if by then
    wait(0.1)
    by:hurt(random(9))
  end
end)

on.craft(function(player)
  player.facts.crafts = player.facts.crafts + 1
  player.skills.practice = player.skills.practice + 1
  spawn("seed", player, 1, 0)
  facts.share = 12 // (player.facts.crafts % 2)
end)

on.death(function(actor, killer)
  if killer then killer:heal(5) end
  emit("fell", actor, actor.x)
end)

on.activate({ "seed", "rock" }, function(by, copy)
  if copy.exists then copy:hurt(1.5, by) end
end)

on.use("seed", function(player, copy)
  copy.facts.uses = copy.facts.uses + 1
  if player.facts.crafts > 0 then remove(copy) end
  emit("used", copy.kind, copy.room, copy.facts.uses)
end)

on.leave(function(player) player.facts.left = 1 end)
