import os
class T:
    breath=0.25; breath0=2; grow_iter=4; margin=0.01; over=0.3; p_restart=0.05; p_small=0.8; p_cross=0.3; choices=4
    win=2e-4; same=0.01; pool=8; share=0.6; floor=12e6; tol=0.02; wtol=1e-6; momentum=0.75; race=0.8; hope=8; ripe=0.01
    s0=1536; s1=32; whole=2.5; top=6; cap=40; growth=6; care=8; p0=6; p1=1; confirm=3; upper=0.7; last=4; least=2; up_patience=3; ev=0.2
    p_swap=0; f_swap=4; swap_choices=2; noise=0; bias=2; cross_best=0; out=0; fmom=0.75; cal=1; spare=0; const=4; kk=6; be=0.5; bc=0.2; must=0
for kv in os.environ.get('T','').split():
    k,v=kv.split('='); assert hasattr(T,k); setattr(T,k,eval(v))
